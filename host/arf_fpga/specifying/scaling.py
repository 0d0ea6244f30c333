"""The center and the scale of a numeric feature."""

import math
import statistics

import numpy as np
from numpy.typing import NDArray

from arf_hdl.spec import ordered_float

_FIRST_ROWS = 256
_SAMPLE_ROWS = 1024
_FEWEST_LEVELS = 32  # a coding that blurs a column more than this many even steps would is poor
_WORTHWHILE_GAIN = 4


class Scaling:
    """Follows a column's first numbers, unless a sample of all of them shows that those mislead."""

    def __init__(self) -> None:
        self._first: list[float] = []
        self._lowest, self._highest = math.inf, -math.inf
        # The sample is the numbers with the lowest lots, so the size of the blocks plays no part.
        self._random = np.random.default_rng(0)
        self._sample: NDArray[np.float64] = np.empty(0)
        self._lots: NDArray[np.float64] = np.empty(0)

    def add(self, numbers: NDArray[np.float64]) -> None:
        finite = numbers[np.isfinite(numbers)]
        self._first += finite[: _FIRST_ROWS - len(self._first)].tolist()
        self._lowest = float(finite.min(initial=self._lowest))
        self._highest = float(finite.max(initial=self._highest))
        lots = self._random.random(len(finite))
        if len(self._lots) == _SAMPLE_ROWS:
            hopeful = lots < self._lots.max()
            finite, lots = finite[hopeful], lots[hopeful]
        lots = np.concatenate([self._lots, lots])
        kept = np.argpartition(lots, _SAMPLE_ROWS)[:_SAMPLE_ROWS] if len(lots) > _SAMPLE_ROWS else slice(None)
        self._sample, self._lots = np.concatenate([self._sample, finite])[kept], lots[kept]

    def center_and_scale(self) -> tuple[float, float] | None:
        """None if there were no numbers."""
        if not self._first:
            return None
        usual = self._coding(_median(self._first))
        values, counts = np.unique(self._sample, return_counts=True)
        # The commonest value may be a sentinel in most rows, so it is left out of the measure.
        pairs = (len(self._sample) - counts.max()) ** 2
        ties = self._ties(usual)
        if ties * _FEWEST_LEVELS <= pairs:
            return usual
        centers = (statistics.median_low(numbers.tolist()) for numbers in (self._sample, values))
        best = min(map(self._coding, centers), key=self._ties)
        return best if self._ties(best) * _WORTHWHILE_GAIN <= ties else usual

    def _coding(self, center: float) -> tuple[float, float]:
        # A column that starts constant takes its whole range, so that no later value saturates the code.
        spread = (max(self._first) - min(self._first)) or (self._highest - self._lowest) or 1.0
        # An outlier can widen that range until the other values underflow.
        distances = {abs(value - center) for value in self._sample.tolist()} - {0.0}
        typical = statistics.median_low(distances or [spread])
        return min(((center, _power_of_two(width)) for width in (spread, typical)), key=self._ties)

    def _ties(self, coding: tuple[float, float]) -> int:
        """Pairs in the sample that differ, yet share a code."""
        return _equal_pairs(ordered_float.encode(self._sample, *coding)) - _equal_pairs(self._sample)


def _equal_pairs(values: NDArray[np.float64] | NDArray[np.uint32]) -> int:
    return int((np.unique(values, return_counts=True)[1] ** 2).sum())


def _median(numbers: list[float]) -> float:
    # An exact mean, since the sum of two huge numbers overflows.
    return statistics.mean([statistics.median_low(numbers), statistics.median_high(numbers)])


def _power_of_two(width: float) -> float:
    return 2.0 ** math.ceil(min(math.log2(width), 1023))
