"""A source in which further values, such as -9999, mean that a cell is missing."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from arf_fpga.data.cells import Cells, Distinct, to_number
from arf_fpga.data.source import Block, Relay, Source
from arf_hdl.spec import Reading


class WithMissing(Relay):
    def __init__(self, source: Source, marks: Sequence[str]) -> None:
        super().__init__(source)
        self._marks = tuple(marks)
        self._numbers = [number for mark in marks if (number := to_number(mark)) is not None]

    @property
    def reading(self) -> Reading:
        return self._source.reading.model_copy(update={"missing": self._marks})

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        for columns, places in self._source.blocks(as_text, limit):
            yield Block({name: self._blanked(cells) for name, cells in columns.items()}, places)

    def _blanked(self, cells: Cells) -> Cells:
        if not isinstance(cells, Distinct):
            return np.where(np.isin(cells, self._numbers), np.nan, cells)
        values = [None if self._is_mark(value) else value for value in cells.values]
        return Distinct(cells.indexes, values)

    def _is_mark(self, value: object) -> bool:
        return value in self._marks or ((number := to_number(value)) == number and number in self._numbers)
