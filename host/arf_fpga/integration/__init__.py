"""What `generate` writes beside the Verilog, for designs that have no Python at run time."""
