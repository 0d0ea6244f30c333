"""A file that is parsed once, though inference and the run both read it."""

import pickle
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path

from arf_fpga.data.cells import Distinct
from arf_fpga.data.source import Block, Source


class Replayed(Source):
    """Keeps the blocks of the first whole pass in an empty `folder`, so that memory does not grow."""

    def __init__(self, source: Source, folder: Path) -> None:
        super().__init__(source.name, source.columns, source.categories)
        self._source, self._folder = source, folder
        self._blocks: int | None = None  # until a pass is complete
        self._rows = 0
        self._spelt: set[str] = set()  # the columns whose spelling every kept block has

    def count_rows(self) -> int:
        return self._source.count_rows() if self._blocks is None else self._rows

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        if limit is None and self._blocks is None:
            return self._record(as_text)
        if limit is None and self._blocks is not None and self._spelt.issuperset(as_text):
            return map(self._load, range(self._blocks))
        return self._source.blocks(as_text, limit)

    def _record(self, as_text: Collection[str]) -> Iterator[Block]:
        count, rows, spelt = 0, 0, set(self.columns)
        for block in self._source.blocks(as_text):
            (self._folder / str(count)).write_bytes(zlib.compress(pickle.dumps(block, protocol=5), level=1))
            spelt &= {name for name, cells in block.columns.items() if isinstance(cells, Distinct)}
            count, rows = count + 1, rows + len(block.places)
            yield block
        self._blocks, self._rows, self._spelt = count, rows, spelt

    def _load(self, index: int) -> Block:
        return pickle.loads(zlib.decompress((self._folder / str(index)).read_bytes()))
