"""The core behind AXI ports."""
