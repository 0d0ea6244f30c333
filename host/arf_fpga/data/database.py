"""duckdb, as a reader of local files and nothing else. It is slow to import, and small files do without."""

import csv
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

QUICK_FROM = 400_000  # characters of text; fewer do not pay for a query

_READ_TEXT = """SELECT {} FROM read_csv($path, columns = $columns, delim = $separator, nullstr = $missing,
    decimal_separator = $decimal, max_line_size = $longest, quote = $quote, escape = $quote,
    auto_detect = false, header = false)"""


class QueryError(Exception):
    """The first line of duckdb's message."""


def connect() -> "DuckDBPyConnection":
    import duckdb

    return duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False, "threads": 1}
    )


@contextmanager
def querying() -> Iterator[None]:
    """Around a query, in which duckdb turns Ctrl-C into an ordinary error."""
    import duckdb

    try:
        yield
    except duckdb.Error as error:
        raise QueryError(str(error).splitlines()[0]) from None
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


class TextParser(ExitStack):
    """Parses rows of `width` cells several times as fast as Python does, but cannot say where one is bad."""

    def __init__(self, width: int, separator: str, quote: str) -> None:
        super().__init__()
        self._width, self._separator, self._quote = width, separator, quote

    @cached_property
    def _database(self) -> "DuckDBPyConnection":
        return self.enter_context(connect())

    @cached_property
    def _scratch(self) -> Path:
        """duckdb hands NumPy only whole results, so it gets each piece as a file."""
        return Path(self.enter_context(TemporaryDirectory()), "piece.csv")

    def load(self, text: str) -> None:
        self._scratch.write_text(text, encoding="utf-8", newline="\n")

    def columns(
        self, wanted: Sequence[int], numeric: Collection[int], missing: Sequence[str], decimal: str = "."
    ) -> dict[int, Any]:
        """Of the loaded text, by their positions: arrays of numbers or of words, masked where `missing`."""
        kinds = {f"c{index}": "DOUBLE" if index in numeric else "VARCHAR" for index in range(self._width)}
        selection = "*" if len(wanted) == self._width else ", ".join(f"c{index}" for index in wanted)
        parameters = {
            "path": str(self._scratch),
            "columns": kinds,
            "separator": self._separator,
            "quote": self._quote,
            "decimal": decimal,
            "missing": list(missing),
            "longest": csv.field_size_limit(),
        }
        with querying():
            arrays = self._database.execute(_READ_TEXT.format(selection), parameters).fetchnumpy()
        return {index: arrays[f"c{index}"] for index in wanted}
