"""cocotb on the generated Verilog, against the golden model."""

from arf_sim.bench.launch import Report, simulate

__all__ = ["Report", "simulate"]
