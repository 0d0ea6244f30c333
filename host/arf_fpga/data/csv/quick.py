"""Large, regular pieces of a CSV file, which duckdb parses several times as fast as the csv module."""

import csv
import re
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from functools import cached_property
from itertools import compress, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np

from arf_fpga.data.cells import MISSING_MARKS, Cells, distinct
from arf_fpga.data.csv.layout import Layout
from arf_fpga.data.database import connect, interruptible
from arf_fpga.data.source import Block
from arf_fpga.data.text_file import Piece

_READ = """SELECT {} FROM read_csv($path, columns = $columns, delim = $separator, nullstr = $missing,
    decimal_separator = $decimal, max_line_size = $longest,
    auto_detect = false, header = false, quote = '"', escape = '"')"""
_MISSING = sorted({spell(mark) for mark in MISSING_MARKS for spell in (str.lower, str.upper, str.title)})
_JOINED_DIGITS = re.compile(r"_(?<=\d_)\d")  # duckdb reads 1_2 as twelve


class QuickParser:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._resources = layout, ExitStack()
        self._empty_row = re.compile(rf'\n[ \t"{re.escape(layout.separator)}]*\n')
        self._blanks = " \t".replace(layout.separator, "")

    @cached_property
    def _database(self) -> duckdb.DuckDBPyConnection:
        return self._resources.enter_context(connect())

    @cached_property
    def _scratch(self) -> Path:
        """duckdb hands NumPy only whole results, so it gets each piece as a file."""
        return Path(self._resources.enter_context(TemporaryDirectory()), "piece.csv")

    def close(self) -> None:
        self._resources.close()

    def parse(
        self, piece: Piece, texts: Collection[str], skipped: Collection[str], decimal: str
    ) -> Block | None:
        """A row for each line with text, with `texts` as they are spelt and all else as numbers; or None."""
        text, places = _without_blank_lines(piece)
        if not places or not self._is_regular(text):
            return None
        self._scratch.write_text(text, encoding="utf-8", newline="\n")
        # The user's names stay out of the SQL.
        names = {f"c{index}": name for index, name in enumerate(self._layout.names)}
        wanted = {alias: name for alias, name in names.items() if name and name not in skipped}
        numeric = {alias for alias, name in wanted.items() if name not in texts}
        try:
            arrays = self._select(wanted, numeric, decimal, _MISSING)
            # Among words, a mark such as NA is a value, so those columns are read again with their spelling.
            if marked := [
                alias for alias in wanted if alias not in numeric and np.ma.is_masked(arrays[alias])
            ]:
                arrays |= self._select(marked, (), decimal, [""])
        except duckdb.Error:
            return None
        if len(next(iter(arrays.values()))) != len(places):
            return None
        columns: dict[str, Cells] = {
            name: np.ma.filled(arrays[alias], np.nan)
            if alias in numeric
            else distinct(np.ma.filled(arrays[alias], "").tolist())
            for alias, name in wanted.items()
        }
        return Block(columns, places)

    def _select(
        self, wanted: Collection[str], numeric: Collection[str], decimal: str, missing: list[str]
    ) -> dict[str, Any]:
        columns = {f"c{index}": "VARCHAR" for index in range(len(self._layout.names))}
        parameters = {
            "path": str(self._scratch),
            "columns": columns | dict.fromkeys(numeric, "DOUBLE"),
            "separator": self._layout.separator,
            "decimal": decimal,
            "missing": missing,
            "longest": csv.field_size_limit(),
        }
        with interruptible():
            return self._database.execute(_READ.format(", ".join(wanted)), parameters).fetchnumpy()

    def _is_regular(self, text: str) -> bool:
        return not (
            self._layout.separator == " "
            or self._empty_row.search(f"\n{text}")
            or any(_is_in_a_number(text, match.start()) for match in _JOINED_DIGITS.finditer(text))
            or ('"' in text and any(f'{blank}"' in text for blank in self._blanks))
        )


def _without_blank_lines(piece: Piece) -> tuple[str, Sequence[int]]:
    """The other lines, and their numbers."""
    first, text, _ = piece
    if not text.startswith("\n") and "\n\n" not in text:
        return text, range(first, first + text.count("\n"))
    lines = text.split("\n")
    return "\n".join(filter(None, lines)) + "\n", list(compress(count(first), lines))


def _is_in_a_number(text: str, place: int) -> bool:
    """And not in a word such as Z39_50."""
    before = text[max(place - 40, 0) : place].rstrip("0123456789_")[-1:]
    return not before.isalpha() or before in "eE"
