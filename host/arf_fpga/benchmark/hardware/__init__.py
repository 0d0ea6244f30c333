"""Cycles, area and clock, and the prices that `estimate` takes from them."""
