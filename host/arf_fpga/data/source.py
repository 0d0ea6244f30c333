"""What every kind of input provides."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from arf_fpga.data.cells import Cells, first_cells
from arf_fpga.data.pipe import Pipe
from arf_hdl.errors import ArfError
from arf_hdl.spec import Reading
from arf_hdl.spec.features import require_unique

_BLOCK_CELLS = 1 << 20


class Block(NamedTuple):
    columns: Mapping[str, Cells]
    places: Sequence[int]  # of each row: its line in a file, or its index in memory


class Source(ABC):
    """A table that can be read from its start any number of times."""

    place_unit = "line"
    is_file = False
    pipe: Pipe | None = None  # if the source is only the head of one
    skipped: Collection[str] = ()
    unnamed_first: str | None = None  # the first column, if a header has left its name blank

    def __init__(
        self, name: str, columns: Sequence[str], categories: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self.name = name
        self.columns = list(columns)
        self.categories = categories or {}  # of the columns that declare theirs
        try:
            require_unique(columns)
        except ValueError as error:
            raise ArfError(f"{name}: the column {error}") from None

    @abstractmethod
    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        """The first `limit` rows. Columns in `as_text` keep their spelling even where they are numbers."""

    @abstractmethod
    def count_rows(self) -> int: ...

    @property
    def reading(self) -> Reading:
        """How what has been read so far differs from plain CSV."""
        return Reading()

    def skip(self, names: Collection[str]) -> None:
        """The blocks need not have these columns, so that they may hold anything."""
        self.skipped = {*self.skipped, *names}

    @property
    def block_rows(self) -> int:
        return _BLOCK_CELLS // (len(self.columns) + 8) + 1

    def locate(self, place: int) -> str:
        return f"{self.name}, {self.place_unit} {place}"

    def column(self, reference: str | int) -> str:
        """The name of a column, from its name or its 0-based index."""
        text = str(reference)
        if isinstance(reference, str) and text in self.columns:
            return text
        if text.removeprefix("-").isdecimal() and -len(self.columns) <= int(text) < len(self.columns):
            return self.columns[int(text)]
        raise ArfError(f"{self.name} has no column {text!r}; {self.suggest(text)}")

    def suggest(self, wanted: str) -> str:
        if close := get_close_matches(wanted, self.columns, n=1):
            return f"did you mean {close[0]!r}?"
        return f"its columns are {abridge(self.columns)}"


class Relay(Source):
    """Passes on another source's blocks in its own way."""

    def __init__(self, source: Source) -> None:
        super().__init__(source.name, source.columns, source.categories)
        self._source = source
        self.place_unit, self.is_file, self.pipe = source.place_unit, source.is_file, source.pipe
        self.unnamed_first = source.unnamed_first

    def count_rows(self) -> int:
        return self._source.count_rows()

    @property
    def reading(self) -> Reading:
        return self._source.reading

    def skip(self, names: Collection[str]) -> None:
        self._source.skip(names)


def limited(blocks: Iterable[Block], limit: int | None) -> Iterator[Block]:
    """The first `limit` rows. It never asks for a block beyond them, which might be long in coming."""
    for columns, places in blocks:
        if limit is not None and limit <= len(places):
            yield Block({name: first_cells(cells, limit) for name, cells in columns.items()}, places[:limit])
            return
        yield Block(columns, places)
        limit = limit and limit - len(places)


def default_name(index: object) -> str:
    return f"column{index}"


def abridge(names: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest
