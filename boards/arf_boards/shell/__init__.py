"""What surrounds the core on an open board: its clock, its reset and its pins."""
