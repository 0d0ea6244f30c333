"""The center and the scale of a numeric feature."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arf_hdl.spec import ordered_float

Numbers = NDArray[np.float64]
Coding = tuple[float, float]  # a center and a scale

_FIRST_ROWS = 256
_SAMPLE_ROWS = 1024
_BATCH_ROWS = 2048  # a wide table's blocks are too short to be worth a look each
_FEWEST_LEVELS = 32  # a coding that blurs a column more than this many even steps would is poor
_WORTHWHILE_GAIN = 4


class Scaling:
    """Follows a column's first numbers, unless a sample of all of them shows that those mislead."""

    def __init__(self) -> None:
        self._waiting: list[Numbers] = []
        self._first: Numbers = np.empty(0)
        self._lowest, self._highest = math.inf, -math.inf
        # The sample is the numbers with the lowest lots, so the size of the blocks plays no part.
        self._sample: Numbers = np.empty(0)
        self._lots: Numbers = np.empty(0)  # none while the sample holds every number

    @cached_property
    def _random(self) -> np.random.Generator:
        return np.random.default_rng(0)

    def add(self, numbers: Numbers) -> None:
        self._waiting.append(numbers)
        if sum(map(len, self._waiting)) >= _BATCH_ROWS:
            self._take_waiting()

    def center_and_scale(self) -> Coding | None:
        """None if there were no numbers."""
        if self._waiting:
            self._take_waiting()
        if not len(self._first):
            return None
        first, sample = np.sort(self._first), _Sample(self._sample)
        # A column that starts constant takes its whole range, so that no later value saturates the code.
        spread = (float(first[-1]) - float(first[0])) or (self._highest - self._lowest) or 1.0
        usual = sample.coding(_median(first), spread)
        if sample.ties(usual) * _FEWEST_LEVELS <= sample.telling_pairs:
            return usual
        centers = map(_low_median, (np.sort(self._sample), sample.values))
        best = min((sample.coding(center, spread) for center in centers), key=sample.ties)
        return best if sample.ties(best) * _WORTHWHILE_GAIN <= sample.ties(usual) else usual

    def _take_waiting(self) -> None:
        numbers, self._waiting = np.concatenate(self._waiting), []
        finite = numbers[np.isfinite(numbers)]
        self._first = np.concatenate([self._first, finite[: _FIRST_ROWS - len(self._first)]])
        self._lowest = float(finite.min(initial=self._lowest))
        self._highest = float(finite.max(initial=self._highest))
        self._sample = np.concatenate([self._sample, finite])
        if len(self._sample) > _SAMPLE_ROWS:
            self._thin_sample()

    def _thin_sample(self) -> None:
        """Draw a lot for each number that has none yet, and keep those with the lowest."""
        lots = np.concatenate([self._lots, self._random.random(len(self._sample) - len(self._lots))])
        highest_kept = self._lots.max() if len(self._lots) else 1
        hopeful = np.flatnonzero(lots <= highest_kept)  # soon a small part, which is quicker to partition
        kept = hopeful[np.argpartition(lots[hopeful], _SAMPLE_ROWS - 1)[:_SAMPLE_ROWS]]
        self._sample, self._lots = self._sample[kept], lots[kept]


class _Sample:
    """Judges codings by how well they keep its numbers apart."""

    def __init__(self, numbers: Numbers) -> None:
        self.values, self._counts = np.unique(numbers, return_counts=True)
        # The commonest value may be a sentinel in most rows, so it is left out of the measure.
        self.telling_pairs = int(len(numbers) - self._counts.max()) ** 2
        self._ties: dict[Coding, int] = {}

    def coding(self, center: float, spread: float) -> Coding:
        if not self.ties(whole := (center, _power_of_two(spread))):
            return whole
        # An outlier can widen the spread until the other values underflow.
        with np.errstate(over="ignore"):
            distances = np.unique(abs(self.values[self.values != center] - center))
        return min(whole, (center, _power_of_two(_low_median(distances))), key=self.ties)

    def ties(self, coding: Coding) -> int:
        """Pairs that differ, yet share a code."""
        if len(self.values) == 1:
            return 0
        if coding not in self._ties:
            codes = ordered_float.encode(self.values, *coding)  # in order, so equal codes are neighbours
            starts = np.concatenate([[True], codes[1:] != codes[:-1]]).nonzero()[0]
            counts = np.add.reduceat(self._counts, starts)
            self._ties[coding] = int(counts @ counts - self._counts @ self._counts)
        return self._ties[coding]


def _low_median(ordered: Numbers) -> float:
    return float(ordered[(len(ordered) - 1) // 2]) + 0.0  # never -0, which sorts anywhere among the zeros


def _median(ordered: Numbers) -> float:
    low, high = _low_median(ordered), _low_median(ordered[::-1])
    mean = (low + high) / 2
    return mean if math.isfinite(mean) else low / 2 + high / 2  # the sum of two huge numbers overflows


def _power_of_two(width: float) -> float:
    return 2.0 ** math.ceil(min(math.log2(width), 1023))
