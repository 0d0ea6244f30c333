"""`arf-fpga sweep`: a grid of settings and seeds."""
