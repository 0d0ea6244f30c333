"""`arf-fpga generate`: the Verilog, and all that an integrator needs beside it."""
