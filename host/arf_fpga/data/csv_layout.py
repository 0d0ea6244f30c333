"""Where a CSV file's table starts, and what its columns are called.

duckdb's own sniffer is not used: to make a damaged file consistent, it drops rows without a word.
"""

import csv
import logging
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, pairwise
from math import isnan
from typing import NamedTuple

from arf_fpga.data.cells import to_number
from arf_fpga.data.source import default_name
from arf_fpga.data.text_file import Line, TextFile
from arf_hdl.errors import ArfError

log = logging.getLogger(__name__)

_DELIMITERS = "\t;|,"  # the comma loses ties, since it also appears inside numbers and text
_HEAD_ROWS = 200


class Layout(NamedTuple):
    delimiter: str
    first_line: int  # of the data
    names: list[str | None]  # None for a column that holds no data


def records(file: TextFile, delimiter: str) -> Iterator[Line]:
    """Each row that is not empty, with the number of its first line."""
    lines = file.lines()
    padding = f' \t\n{delimiter}"'
    edge, blanks = re.escape(delimiter), " \t".replace(delimiter, "")
    quoted_cell = re.compile(rf'(^|{edge})[{blanks}]*("(?:[^"]|"")*+")')
    for number, line in lines:
        if '"' in line and line.count('"') % 2:
            try:
                line = _with_continuation(line, lines, delimiter)
            except csv.Error:
                raise file.error(number, "a quoted cell is not closed properly") from None
        if '"' in line and any(f'{blank}"' in line for blank in blanks):
            line = quoted_cell.sub(r"\1\2", line)  # or duckdb would keep the quotes as text
        if line.lstrip(padding) or ('"' in line and any(split(file, (number, line), delimiter))):
            yield number, line


def _with_continuation(first: str, lines: Iterator[Line], delimiter: str) -> str:
    taken = [first]

    def feed() -> Iterator[str]:
        yield first
        for _, line in lines:
            taken.append(line)
            yield line

    next(csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True))
    return "".join(taken)


def split(file: TextFile, record: Line, delimiter: str) -> list[str]:
    number, text = record
    try:
        return [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error as error:
        raise file.error(number, f"not valid CSV: {error}") from None


def find_layout(file: TextFile, header: bool | None, known_names: Collection[str]) -> Layout:
    """If `header` is None, a specification's `known_names` settle it, or else the first rows do."""
    delimiter = max(_DELIMITERS, key=lambda candidate: _agreeing_lines(file, candidate))
    head = islice(records(file, delimiter), _HEAD_ROWS)
    rows = [(record[0], split(file, record, delimiter)) for record in head]
    if not rows:
        raise ArfError(f"{file.name} is empty")
    start = next((index for index, (_, row) in enumerate(rows) if not _is_title(row)), 0)
    if start:
        log.warning("%s: skipped the title above line %d", file.name, rows[start][0])
    (line, first), body = rows[start], [row for _, row in rows[start + 1 :]]

    row_names = bool(body) and all(any(row[len(first) :]) and len(row) == len(first) + 1 for row in body)
    if header is None:
        header = _is_header(first, [row[row_names:] for row in body if row != first], known_names)
    if header is None:
        raise file.error(line, "this could be the header or a row of data; pass --header or --no-header")
    if not header:
        first = [""] * len(first)
    elif row_names:
        log.warning("%s: the header is one name short; skipped the first column as row names", file.name)

    # Without a header an empty column stays, since it may be the label's.
    skipped = int(header and row_names)
    unnamed = {index for index, name in enumerate(first, skipped) if header and not name}
    empty = _empty_columns(file, delimiter, line + header, unnamed)
    names: list[str | None] = [
        None if index + skipped in empty else name or default_name(index) for index, name in enumerate(first)
    ]
    while names and names[-1] is None:  # a delimiter at the end of every row
        names.pop()
    return Layout(delimiter, line + header, [None] * skipped + names)


def _empty_columns(file: TextFile, delimiter: str, first_line: int, candidates: set[int]) -> set[int]:
    for record in records(file, delimiter):
        if not candidates:
            break
        if record[0] >= first_line:
            candidates = candidates - {
                index for index, cell in enumerate(split(file, record, delimiter)) if cell
            }
    return candidates


def _agreeing_lines(file: TextFile, delimiter: str) -> int:
    widths = Counter(len(split(file, line, delimiter)) for line in islice(file.lines(), _HEAD_ROWS))
    return max((count for width, count in widths.items() if width > 1), default=0)


def _is_title(row: Sequence[str]) -> bool:
    filled = [cell for cell in row if cell]
    return len(filled) < 2 and all(to_number(cell) is None for cell in filled)


def _column(rows: Sequence[Sequence[str]], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row)]


def _could_number_columns(row: Sequence[str]) -> bool:
    """As pandas does: from 0, or in rising order after the blank above its index."""
    if row[0]:
        return row == [str(index) for index in range(len(row))]
    numbers = [number for cell in row[1:] if (number := to_number(cell)) is not None]
    return len(numbers) == len(row) - 1 and all(left < right for left, right in pairwise(numbers))


def _is_header(
    first: Sequence[str], body: Sequence[Sequence[str]], known_names: Collection[str]
) -> bool | None:
    if any(cell in known_names for cell in first):
        return True
    if any(default_name(index) in known_names for index in range(len(first))):
        return False
    if _could_number_columns(first):
        return None
    words = {index: _column(body, index) for index, cell in enumerate(first) if to_number(cell) is None}
    if not words:
        return False
    recurs = any(first[index] in below for index, below in words.items())
    if all(number is None or isnan(number) for number in map(to_number, first)):  # Na is also sodium
        above_numbers = any(all(to_number(cell) is not None for cell in below) for below in words.values())
        return True if above_numbers or not recurs else None
    # Numbers beside words: most often data, but years and wavelengths also name columns.
    return False if recurs else None
