"""What parts the cells of a CSV file."""

import csv
import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from arf_fpga.data.csv.decimal_mark import is_numeral
from arf_fpga.data.text_file import TextFile
from arf_hdl.errors import ArfError

HEAD_ROWS, HEAD_CELLS, TELLING_ROWS = 200, 100_000, 10
_SEPARATORS = "\t;|,"  # the comma loses ties, since it also appears inside numbers and text
_LIBSVM_ROW = re.compile(r"[-+]?[\d.]+(,\d+)*(\s+qid:\d+)?(\s+\d+:[-+\d.eE]+)*\s*(#.*)?")


class _Cut(NamedTuple):
    agreeing: int  # lines of the commonest width
    cells: list[str]  # of the last few lines

    @property
    def numbers(self) -> int:
        return sum(map(is_numeral, self.cells))


def find_separator(file: TextFile, top: int, kept: str | None) -> str:
    """The one by which the most lines agree on a width."""
    lines = _lines(file, top)
    if kept != " " and _is_libsvm(lines):
        raise ArfError(
            f"{file.name} looks like LIBSVM data, which is not read; save it as CSV or sparse ARFF, "
            "or give --separator if it is a table"
        )
    cuts, spaces = {mark: _cut(lines, mark) for mark in _SEPARATORS + (kept or "")}, _cut(lines, " ")
    best = max(cuts, key=lambda mark: cuts[mark].agreeing)
    most = cuts[best].agreeing

    # Spaces count only if no other parts most lines. The header may be one name short, as R writes it.
    if spaces.agreeing >= len(lines) - 1:
        only_in_numbers = best == "," and all(is_numeral(cell) for cell in spaces.cells if "," in cell)
        if (2 * most <= len(lines) and spaces.agreeing > most) or (
            only_in_numbers and spaces.agreeing >= most > 0
        ):
            return " "
    if not most:
        return ","
    for mark, cut in cuts.items():
        if cut.agreeing == most and cut.numbers > cuts[best].numbers:
            if kept in (best, mark):
                return kept
            raise file.error(top, f"the cells could be parted by {best!r} or by {mark!r}; pass --separator")
    return best


def _lines(file: TextFile, top: int) -> list[str]:
    lines: list[str] = []
    with suppress(ArfError):
        for piece in file.pieces(first_line=top):
            lines += piece.text.split("\n")[:-1]
            if len(lines) > HEAD_ROWS or (len(lines) > TELLING_ROWS and sum(map(len, lines)) > HEAD_CELLS):
                break
    return [line for line in lines[:HEAD_ROWS] if line.strip()]


def _is_libsvm(lines: list[str]) -> bool:
    """A label and then pairs such as 3:0.5, which would otherwise be taken for categories."""
    rows = [line.strip() for line in lines if not line.startswith("#")]
    return all(map(_LIBSVM_ROW.fullmatch, rows)) and any(":" in row for row in rows)


def _cut(lines: list[str], separator: str) -> _Cut:
    rows = []
    for line in lines:
        with suppress(csv.Error):
            rows.append(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return _Cut(max(widths.values(), default=0), [cell for row in rows[-TELLING_ROWS:] for cell in row])
