"""Adaptive Random Forests that predict and learn on an FPGA."""
