"""The top modules of the exported Verilog, with the port names that AXI's tools expect."""
