"""AXI4 and AXI4-Lite, which know nothing of the forest."""
