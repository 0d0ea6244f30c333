"""The way to every memory from outside, and the counters that answer beside them."""
