"""Which concept each row follows, as under MOA's RecurrentConceptDriftStream."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.streams import Drift


class _Recurrence(NamedTuple):
    """From row `start` on, the second concept holds for `stay` rows and the first for `gap`, in turns."""

    start: int
    stay: int
    gap: int

    def draw(self, clock: NDArray[np.int64], width: int, chance: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Whether each tick of the clock, which starts at 1, falls to the second concept."""
        period = self.stay + self.gap
        # Only the nearest turn counts: the others add less than 0.0004.
        turn = np.maximum((clock - self.start + self.gap // 2) // period, 0)
        since = clock - self.start - turn * period
        # sigmoid(4 x) is (1 + tanh(2 x)) / 2, and tanh does not overflow.
        return chance < (np.tanh(2 * since / width) - np.tanh(2 * (since - self.stay) / width)) / 2


_A_OR_B = _Recurrence(start=50_000, stay=50_000, gap=100_000)
_A_OR_OTHERS = _Recurrence(start=100_000, stay=200_000, gap=100_000)
_B_OR_C = _Recurrence(start=0, stay=100_000, gap=50_000)


class Schedule:
    def __init__(self, drift: Drift) -> None:
        self._drift = drift
        self._rows = 0
        self._inner_rows = 0  # the clock of B against C runs only while they are drawn

    def advance(self, rows: int, random: np.random.Generator) -> NDArray[np.intp]:
        """The concepts of the next rows: 0 for A, 1 for B and 2 for C."""
        outer_width, inner_width, _ = self._drift
        clock = self._rows + 1 + np.arange(rows)
        self._rows += rows
        if inner_width is None:
            return _A_OR_B.draw(clock, outer_width, random.random(rows)).astype(np.intp)
        inner = _A_OR_OTHERS.draw(clock, outer_width, random.random(rows))
        inner_clock = self._inner_rows + np.cumsum(inner)
        self._inner_rows = int(inner_clock[-1])
        return inner * (1 + _B_OR_C.draw(inner_clock, inner_width, random.random(rows)))
