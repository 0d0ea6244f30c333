"""Breiman's faulty seven-segment display, among irrelevant bits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SEGMENTS, _BITS = 7, 24
_NOISE = 0.1
# The digits that light each segment: top, upper left and right, middle, lower left and right, bottom.
_LIT_BY = ["02356789", "045689", "01234789", "2345689", "0268", "013456789", "0235689"]
_LIT = np.array([[str(digit) in digits for digit in range(10)] for digits in _LIT_BY])

COLUMNS = [*(f"att{bit + 1}" for bit in range(_BITS)), "class"]
CATEGORIES = {name: ["0", "1"] for name in COLUMNS} | {"class": [str(digit) for digit in range(10)]}
CONCEPTS = {2: (1, 6), 3: (1, 7, 4)}  # how many segments have changed places with irrelevant bits


def generate(
    concepts: NDArray[np.intp], moved: Sequence[int], random: np.random.Generator
) -> list[NDArray[Any]]:
    rows = len(concepts)
    digit = random.integers(10, size=rows)
    segments = _LIT[:, digit] ^ (random.random((_SEGMENTS, rows)) < _NOISE)
    bits = random.integers(2, size=(_BITS, rows), dtype=np.bool_)
    away = np.arange(_SEGMENTS)[:, None] < np.array(moved)[concepts]
    np.copyto(bits[:_SEGMENTS], segments, where=~away)
    np.copyto(bits[_SEGMENTS : 2 * _SEGMENTS], segments, where=away)
    return [*bits, digit]
