"""A built-in stream as a source of rows."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import Cells, Distinct
from arf_fpga.data.source import Block, Source
from arf_fpga.data.streams import ROWS, STREAMS, agrawal, led
from arf_fpga.data.streams.one_hot import OneHot
from arf_fpga.data.streams.schedule import Schedule

# Whole blocks are always drawn, so that a limit gives a prefix. Another size would give other streams.
_DRAWN_ROWS = 20_000


class SyntheticStream(Source):
    place_unit = "row"

    def __init__(self, name: str, seed: int) -> None:
        generator, self._drift = STREAMS[name]
        self._generator = {"agrawal": agrawal, "led": led}[generator]
        self._seed = seed
        super().__init__(name, self._generator.COLUMNS, self._generator.CATEGORIES)

    def count_rows(self) -> int:
        return ROWS

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        random = np.random.default_rng(self._seed)
        schedule = Schedule(self._drift)
        concepts = self._generator.CONCEPTS[2 if self._drift.inner_width is None else 3]
        rows = range(ROWS)[:limit]
        for start in rows[::_DRAWN_ROWS]:
            arrays = self._generator.generate(schedule.advance(_DRAWN_ROWS, random), concepts, random)
            places = rows[start : start + _DRAWN_ROWS]
            columns = zip(self.columns, arrays, strict=True)
            yield Block({name: self._cells(name, array[: len(places)]) for name, array in columns}, places)

    def _cells(self, name: str, array: NDArray[Any]) -> Cells:
        if name in self.categories:
            return Distinct(array.astype(np.intp), list(self.categories[name]))
        return array


def open_stream(name: str, seed: int, binary: bool) -> Source:
    """With `binary`, the stream has the papers' features. LED's are bits already."""
    stream = SyntheticStream(name, seed)
    return OneHot(stream, agrawal.BITS) if binary and STREAMS[name].generator == "agrawal" else stream
