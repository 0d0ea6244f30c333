"""The first rows of a stream, which a forest keeps until they have settled its specification."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import clean
from arf_fpga.data.memory import Columns, as_column
from arf_fpga.forest.single_row import PLAIN_NUMBERS

SETTLING_ROWS = 1000
_MILESTONES = (1, 30, SETTLING_ROWS)


class FirstRow(NamedTuple):
    cells: dict[str, Any]
    label: Any
    recency: int  # the bit that it was learnt with


@dataclass
class FirstRows:
    """The labelled rows so far, while they are too few to settle the specification.

    It is inferred afresh at each milestone, and then a fresh forest learns them all again. Until the last,
    that is done `quietly`: what a few rows suggest, or lack, is not worth telling.
    """

    rows: list[FirstRow] = field(default_factory=list)
    classes: list[Any] = field(default_factory=list)  # that were declared
    are_dicts: bool = False

    def reach_milestone_with(self, more: int) -> bool:
        return bisect(_MILESTONES, len(self.rows) + more) > bisect(_MILESTONES, len(self.rows))

    def names(self) -> list[str]:
        """As they first came."""
        return list(dict.fromkeys(chain.from_iterable(row.cells for row in self.rows)))

    def features(self) -> list[str]:
        """The order of a dict's keys must not shape the forest. Shorter names come first, as 2 before 10."""
        return sorted(self.names(), key=lambda name: (len(name), name)) if self.are_dicts else self.names()

    def table(self, features: Sequence[str]) -> tuple[Columns, NDArray[Any]]:
        rows = [[*map(row.cells.get, features, repeat(nan))] for row in self.rows]
        transposed = zip(*rows, strict=True) if rows else [()] * len(features)
        columns = [(name, _column(list(cells))) for name, cells in zip(features, transposed, strict=True)]
        return columns, as_column([row.label for row in self.rows], "y")


def _column(cells: list[Any]) -> NDArray[Any]:
    """Of numbers where it can be, since a column of objects is read cell by cell."""
    return np.array(cells) if PLAIN_NUMBERS.issuperset(map(type, cells)) else np.fromiter(cells, object)


def rows_of(columns: Columns, labels: NDArray[Any]) -> list[FirstRow]:
    """Those that have a label."""
    names, rows = [name for name, _ in columns], zip(*(cells.tolist() for _, cells in columns), strict=True)
    return [
        FirstRow(dict(zip(names, row, strict=True)), label, 0)
        for row, label in zip(rows, labels.tolist(), strict=True)
        if clean(label) is not None
    ]
