"""Test-then-train: a backend over a stream, and how well it did."""
