"""`arf-fpga settings`: lists the settings and presets, with their costs."""
