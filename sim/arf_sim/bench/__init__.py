"""cocotb on the generated Verilog, against the golden model."""

from .launch import Report, simulate

__all__ = ["Report", "simulate"]
