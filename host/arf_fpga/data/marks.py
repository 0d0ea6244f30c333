"""Further values, such as -9999, that the user says mean a missing cell."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from arf_fpga.data.cells import Cells, Distinct, clean, holds_many, to_number
from arf_fpga.data.source import Block, Relay, Source
from arf_hdl.spec import Reading


class Marks:
    """A mark that is a number stands for that number in any spelling."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = tuple(texts)
        numbers = {number for text in texts if (number := to_number(text)) is not None and number == number}
        self.numbers = numbers | set(map(_as_float32_holds_it, numbers))

    def blank(self, cell: Any) -> Any:
        """None for a mark, and any other cell as it is."""
        return None if self.texts and not holds_many(type(cell)) and self._include(clean(cell)) else cell

    def blank_column(self, cells: Cells) -> Cells:
        if isinstance(cells, Distinct):
            return Distinct(cells.indexes, [None if self._include(v) else v for v in cells.values])
        return np.where(np.isin(cells, list(self.numbers)), np.nan, cells)

    def _include(self, value: Any) -> bool:
        return (isinstance(value, str) and value in self.texts) or to_number(value) in self.numbers


def _as_float32_holds_it(number: float) -> float:
    """There, -999.9 is -999.900024. A number that float32 would spell as another stays as it is."""
    with np.errstate(over="ignore"):
        narrow = np.float32(number)
    return float(narrow) if float(str(narrow)) == number else number


def with_missing(source: Source, marks: Sequence[str]) -> Source:
    return _WithMissing(source, Marks(marks)) if marks else source


class _WithMissing(Relay):
    def __init__(self, source: Source, marks: Marks) -> None:
        super().__init__(source)
        self._marks = marks

    @property
    def reading(self) -> Reading:
        return self._source.reading.model_copy(update={"missing": self._marks.texts})

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        for columns, places in self._source.blocks(as_text, limit):
            yield Block({name: self._marks.blank_column(cells) for name, cells in columns.items()}, places)
