"""`arf-fpga run`: test-then-train on any backend."""
