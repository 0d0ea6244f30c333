"""Yosys and nextpnr, and what they say of a design."""
