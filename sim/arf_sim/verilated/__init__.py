"""Any design with AXI4-Stream ports, compiled by Verilator and clocked by a C++ loop."""

from arf_sim.verilated.design import VerilatedDesign

__all__ = ["VerilatedDesign"]
