"""A run's totals at evenly spaced rows, in a memory that does not grow with the stream."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from arf_fpga.coding.encoding import Rows
from arf_fpga.evaluation.prequential import Evaluation

_FIRST_WIDTH = 50
MOST_WINDOWS = 200  # then each pair of them merges


class Counts(NamedTuple):
    rows: int
    scored: int
    hits: int
    no_change_hits: int
    majority_hits: int
    warnings: int
    drifts: int

    def since(self, earlier: "Counts") -> "Counts":
        return Counts._make(now - before for now, before in zip(self, earlier, strict=True))


class Timeline:
    """Of `evaluation` from now on. No step may cross a window's end, where its counters are read."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.width = _FIRST_WIDTH
        self._marks = [self._read()]
        self.first_row = evaluation.rows

    def cut(self, rows: Rows, most: int | None = None) -> Iterator[Rows]:
        """The caller steps through each piece before it takes the next."""
        while len(rows.labels):
            room = self._marks[-1].rows + self.width - self.evaluation.rows
            piece, rows = rows.split(min(room, most or room))
            yield piece
            if self.evaluation.rows == self._marks[-1].rows + self.width:
                self._mark()

    def feed(self, rows: Rows) -> None:
        for piece in self.cut(rows):
            self.evaluation.step(piece)

    def total(self) -> Counts:
        return self._read().since(self._marks[0])

    def windows(self) -> list[Counts]:
        marks, now = self._marks, self._read()
        rest = now.rows - marks[-1].rows
        if len(marks) > 1 and 2 * rest < self.width:  # too few rows for an accuracy of their own
            marks = marks[:-1]
        return [end.since(start) for start, end in pairwise([*marks, now]) if end.rows > start.rows]

    def _mark(self) -> None:
        self._marks.append(self._read())
        if len(self._marks) > MOST_WINDOWS:
            self._marks, self.width = self._marks[::2], 2 * self.width

    def _read(self) -> Counts:
        return Counts(*self.evaluation.metrics.totals(), *self.evaluation.backend.drift_counts())
