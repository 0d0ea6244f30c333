"""`Forest`, the Python interface."""
