"""A source whose features are bits, each of which says whether a column has one value."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import Cells, Distinct, as_distinct
from arf_fpga.data.source import Block, Source

_BIT_VALUES = ["0", "1"]


class Bits(NamedTuple):
    """A bit for each of `values`. With a `step`, the column's numbers are divided by it and rounded down."""

    values: Sequence[str] | Sequence[int]
    step: int | None = None

    def of(self, cells: Cells) -> list[NDArray[np.bool_]]:
        indexes, present = as_distinct(cells if self.step is None else np.asarray(cells) // self.step)
        return [np.array([cell == value for cell in present])[indexes] for value in self.values]


class OneHot(Source):
    """The bits of the columns in `bits`, and the source's last column as the label."""

    def __init__(self, source: Source, bits: Mapping[str, Bits]) -> None:
        self._source, self._bits, self._label = source, bits, source.columns[-1]
        self.place_unit = source.place_unit
        names = [f"{column}_{value}" for column, (values, _) in bits.items() for value in values]
        categories = {**source.categories, **dict.fromkeys(names, _BIT_VALUES)}
        columns = [*names, self._label]
        super().__init__(
            source.name, columns, {name: categories[name] for name in columns if name in categories}
        )

    def count_rows(self) -> int:
        return self._source.count_rows()

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        for columns, places in self._source.blocks({self._label}.intersection(as_text), limit):
            cells = [
                Distinct(bit.astype(np.intp), _BIT_VALUES)
                for column, bits in self._bits.items()
                for bit in bits.of(columns[column])
            ]
            yield Block(dict(zip(self.columns, [*cells, columns[self._label]], strict=True)), places)
