"""A grid of settings and seeds, run into one table that a later sweep continues."""
