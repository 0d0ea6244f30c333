"""A core as files: its Verilog and its datasheet."""
