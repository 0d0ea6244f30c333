"""What `generate` writes beside the Verilog, for designs that have no Python at run time."""

from arf_fpga.integration.bundle import generated_files

__all__ = ["generated_files"]
