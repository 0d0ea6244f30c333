"""The measurements in the docs, and the tables and plots that show them."""
