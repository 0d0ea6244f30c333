"""Base-2 logarithms of positive integers."""

from numba.cpython.unsafe.numbers import leading_zeros

from arf_hdl.constants import LOG_BITS, LOG_FRACTIONS
from arf_sim.model.compiled import compiled


@compiled
def leading_one(value: int) -> int:
    return 63 - leading_zeros(value)


@compiled
def log2(value: int) -> int:
    """With `LOG_BITS` fraction bits."""
    position = leading_one(value)
    fraction = ((value << LOG_BITS) >> position) - 2**LOG_BITS
    return (position << LOG_BITS) + LOG_FRACTIONS[fraction]
