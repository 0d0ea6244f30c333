"""Large, regular pieces of a CSV file, which duckdb parses several times as fast as the csv module."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import compress, count
from typing import Any

import numpy as np

from arf_fpga.data.cells import MISSING_MARKS, Cells, distinct
from arf_fpga.data.csv.layout import Layout
from arf_fpga.data.database import QueryError, TextParser
from arf_fpga.data.source import Block
from arf_fpga.data.text_file import Piece

_BLANK = [""]
_UNEVEN_SPACES = ("  ", "\n ", " \n", '"')  # duckdb takes each space for the end of a cell
_MISSING = sorted({spell(mark) for mark in MISSING_MARKS for spell in (str.lower, str.upper, str.title)})
_JOINED_DIGITS = re.compile(r"_(?<=\d_)\d")  # duckdb reads 1_2 as twelve


class QuickParser(TextParser):
    def __init__(self, layout: Layout) -> None:
        super().__init__(len(layout.names), layout.separator, '"')
        self._layout = layout
        self._missing = _BLANK  # until there are other marks, since looking for them takes a third longer
        self._empty_row = re.compile(rf'\n[ \t"{re.escape(layout.separator)}]*\n')
        self._blanks = " \t".replace(layout.separator, "")

    def parse(
        self, piece: Piece, texts: Collection[str], skipped: Collection[str], decimal: str
    ) -> Block | None:
        """A row for each line with text, with `texts` as they are spelt and all else as numbers; or None."""
        text, places = _without_blank_lines(piece)
        if not places or not self._is_regular(text):
            return None
        self.load(text)
        wanted = {
            index: name for index, name in enumerate(self._layout.names) if name and name not in skipped
        }
        numeric = {index for index, name in wanted.items() if name not in texts}
        try:
            arrays = self._arrays(list(wanted), numeric, decimal)
        except QueryError:
            return None
        if len(next(iter(arrays.values()))) != len(places):
            return None
        columns: dict[str, Cells] = {
            name: np.ma.filled(arrays[index], np.nan)
            if index in numeric
            else distinct(np.ma.filled(arrays[index], "").tolist())
            for index, name in wanted.items()
        }
        return Block(columns, places)

    def _arrays(self, wanted: list[int], numeric: set[int], decimal: str) -> dict[int, Any]:
        if self._missing is _BLANK:
            with suppress(QueryError):
                return self.columns(wanted, numeric, _BLANK, decimal)
        arrays = self.columns(wanted, numeric, _MISSING, decimal)
        self._missing = _MISSING
        # Among words, a mark such as NA is a value, so those columns are read again with their spelling.
        marked = [index for index in wanted if index not in numeric and np.ma.is_masked(arrays[index])]
        return arrays | self.columns(marked, (), _BLANK) if marked else arrays

    def _is_regular(self, text: str) -> bool:
        return not (
            (self._layout.separator == " " and any(run in f"\n{text}" for run in _UNEVEN_SPACES))
            or self._empty_row.search(f"\n{text}")
            or ("_" in text and any(_is_in_a_number(text, m.start()) for m in _JOINED_DIGITS.finditer(text)))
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
