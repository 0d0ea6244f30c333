"""The confusion matrix, over the classes that came or were predicted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arf_fpga.evaluation.metrics import ratio


class Cell(NamedTuple):
    label: int  # a place among the classes that are shown
    prediction: int
    rows: int
    share: float  # of the label's rows

    @property
    def shade(self) -> float:
        return round(self.share**0.5, 2)

    @property
    def is_faint(self) -> bool:
        return self.label != self.prediction and self.share < 0.02


class ClassFigures(NamedTuple):
    name: str
    rows: int
    recall: float | None
    precision: float | None


class Confusion:
    def __init__(self, classes: Sequence[str], counts: Sequence[Sequence[int]]) -> None:
        matrix = np.array(counts, np.int64)
        shown = np.flatnonzero(matrix.sum(axis=0) + matrix.sum(axis=1))
        self._matrix = matrix[np.ix_(shown, shown)]
        self._rows = self._matrix.sum(axis=1).tolist()
        # Before a spare class has its name, no tree can have learnt it; so every shown class has one.
        self.names = [classes[number] for number in shown.tolist()]

    def row(self, label: int) -> list[Cell]:
        return [self._cell(label, prediction) for prediction in range(len(self.names))]

    def filled(self) -> list[Cell]:
        return [self._cell(*place) for place in np.argwhere(self._matrix).tolist()]

    def mistakes(self) -> list[Cell]:
        """The commonest first."""
        wrong = (cell for cell in self.filled() if cell.label != cell.prediction)
        return sorted(wrong, key=lambda cell: -cell.rows)

    def classes(self) -> list[ClassFigures]:
        hits, predicted = self._matrix.diagonal().tolist(), self._matrix.sum(axis=0).tolist()
        return [
            ClassFigures(name, rows, ratio(right, rows), ratio(right, said))
            for name, rows, right, said in zip(self.names, self._rows, hits, predicted, strict=True)
        ]

    def _cell(self, label: int, prediction: int) -> Cell:
        count = int(self._matrix[label, prediction])
        return Cell(label, prediction, count, ratio(count, self._rows[label]) or 0)
