"""A file that is parsed once, though inference and the run both read it."""

import pickle
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import Cells, Distinct
from arf_fpga.data.source import Block, Relay, Source, limited


class Replayed(Relay):
    """Keeps the blocks of the first whole pass in the file `store`, so that memory does not grow."""

    def __init__(self, source: Source, store: Path) -> None:
        super().__init__(source)
        self._store = store
        self._blocks: int | None = None  # until a pass is complete
        self._rows = 0
        self._spelt: set[str] = set()  # the columns whose spelling every kept block has

    def count_rows(self) -> int:
        return self._source.count_rows() if self._blocks is None else self._rows

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        if limit is None and self._blocks is None:
            return self._record(as_text)
        if self._blocks is not None and self._spelt.issuperset(as_text):
            return limited(self._replay(self._blocks), limit)
        return self._source.blocks(as_text, limit)

    def _record(self, as_text: Collection[str]) -> Iterator[Block]:
        count, rows, spelt = 0, 0, set(self.columns)
        with self._store.open("wb") as file:
            for block in self._source.blocks(as_text):
                pickle.dump(
                    ({name: _packed(cells) for name, cells in block.columns.items()}, block.places), file
                )
                spelt &= {name for name, cells in block.columns.items() if isinstance(cells, Distinct)}
                count, rows = count + 1, rows + len(block.places)
                yield block
        self._blocks, self._rows, self._spelt = count, rows, spelt

    def _replay(self, blocks: int) -> Iterator[Block]:
        with self._store.open("rb") as file:
            for _ in range(blocks):
                columns, places = pickle.load(file)
                yield Block({name: _unpacked(cells) for name, cells in columns.items()}, places)


def _packed(cells: Cells) -> Any:
    if isinstance(cells, Distinct):
        return Distinct(cells.indexes.astype(np.min_scalar_type(len(cells.values))), cells.values)
    return _narrowest(cells)


def _narrowest(numbers: NDArray[np.float64]) -> NDArray[Any]:
    with np.errstate(invalid="ignore", over="ignore"):
        for kind in (np.int8, np.int16, np.float32):
            if ((narrow := numbers.astype(kind)) == numbers).all():
                return narrow
    return numbers


def _unpacked(cells: Any) -> Cells:
    if isinstance(cells, Distinct):
        return Distinct(cells.indexes.astype(np.intp), cells.values)
    return cells.astype(np.float64, copy=False)
