"""A forest on an Alveo card: a Vitis RTL kernel, and the project that links it. See docs/guides/alveo.md."""
