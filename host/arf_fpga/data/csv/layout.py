"""Where a CSV file's table starts, and what its columns are called.

duckdb's own sniffer is not used: to make a damaged file consistent, it drops rows without a word.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from math import isfinite
from typing import NamedTuple

from arf_fpga.data.cells import is_word, plain, to_number
from arf_fpga.data.csv.decimal_mark import is_numeral
from arf_fpga.data.csv.records import Record, records
from arf_fpga.data.csv.separator import HEAD_CELLS, HEAD_ROWS, TELLING_ROWS, find_separator
from arf_fpga.data.source import default_name
from arf_fpga.data.text_file import TextFile
from arf_hdl.errors import ArfError
from arf_hdl.spec import Reading

_MOST_TITLES = 40
_SHORT_CELL, _LONG_CELL = 2, 8  # characters; the bounds keep an odd row from sizing the blocks

Row = Sequence[str]


class Layout(NamedTuple):
    separator: str
    title_rows: int  # lines above the table, if any has text
    header: bool
    has_row_names: bool
    has_units: bool  # in a row below the header
    first_line: int  # of the data
    names: list[str | None]  # None for a column that holds no data
    header_line: str  # as it is written, if no row could be the same
    unnamed_first: str | None  # what stands for a blank first name in the header
    row_length: int  # in characters, roughly


def find_layout(file: TextFile, given: Reading, kept: Reading, known_names: Collection[str]) -> Layout:
    """What is not `given` is settled by a specification's `known_names`, or else by the first rows."""
    top = (given.title_rows or 0) + 1
    separator = given.separator or find_separator(file, top, kept.separator)
    head = _head(file, separator, top)
    rows = [row for _, row in head]
    start = 0 if given.title_rows is not None else _titles(head, known_names, kept.title_rows or 0)
    line, first, body = head[start].line, _as_known(rows[start], known_names), rows[start + 1 :]

    if separator == " " and first[0] == "#" and body and len(first) == len(body[0]) + 1:
        first = first[1:]  # as NumPy and gnuplot mark a header
    row_names = bool(body) and all(any(row[len(first) :]) and len(row) == len(first) + 1 for row in body)
    others = [row[row_names:] for row in body if row != first]
    header = given.header
    if header is None:
        header = _is_header(first, others, known_names)
    if header is None:
        raise file.error(
            line,
            "this could be the header or a row of data; pass --header or --no-header, "
            "or --title-rows if the table starts lower",
        )
    first_line = line + header * (1 + sum(cell.count("\n") for cell in first))
    has_units = header and bool(body) and _is_units(body[0], body[1:])
    if has_units:
        first_line = head[start + 1].line + 1
    if not header:
        first = [""] * (len(first) - (separator == " " and not first[-1]))

    # Without a header an empty column stays, since it may be the label's.
    skipped = int(header and row_names)
    unnamed = {
        i + skipped
        for i, name in enumerate(first)
        if header and not name and default_name(i) not in known_names
    }
    empty = _empty_columns(file, separator, first_line, unnamed)
    names: list[str | None] = [
        None if index + skipped in empty else name or default_name(index) for index, name in enumerate(first)
    ]
    while names and names[-1] is None:  # a separator at the end of every row
        names.pop()
    is_unlike_rows = header and any(map(is_word, first)) and not _recurs(first, others)
    return Layout(
        separator,
        line - 1 if start else top - 1,
        header,
        bool(skipped),
        has_units,
        first_line,
        [None] * skipped + names,
        next(file.pieces(first_line=line)).text.partition("\n")[0] if is_unlike_rows else "",
        names[0] if header and names and not first[0] else None,
        min(max(len(separator.join(rows[-1])), _SHORT_CELL * len(names)), _LONG_CELL * len(names)) + 1,
    )


def _head(file: TextFile, separator: str, top: int) -> list[Record]:
    head = []
    try:
        for line, cells in islice(records(file, separator, top), HEAD_ROWS):
            head.append(Record(line, [cell.removeprefix("\ufeff").strip() for cell in cells]))
            if len(head) > TELLING_ROWS + 1 and len(head) * len(cells) > HEAD_CELLS:
                break
    except ArfError:
        if len(head) < 2:  # or else it is met again in its turn
            raise
    if not head:
        raise ArfError(f"{file.name} is empty" + f" after {top - 1} title rows" * (top > 1))
    return head


def _titles(head: Sequence[Record], known_names: Collection[str], kept_lines: int) -> int:
    """The number of rows above the table."""
    rows = [row for _, row in head]
    tops = range(min(len(rows), _MOST_TITLES))
    spellings = set(map(plain, known_names))
    known = [sum(plain(cell) in spellings for cell in rows[top]) if spellings else 0 for top in tops]
    if max(known) > 1:
        return known.index(max(known))
    filled = [sum(map(bool, row)) for row in rows]
    width = Counter(map(len, rows[::-1])).most_common(1)[0][0]
    fullest = max(tops, key=filled.__getitem__)
    if _is_wordy(rows[fullest]) and _is_above_numbers(rows[fullest], rows[fullest + 1 :]):
        return fullest
    for top in tops:
        is_title = filled[top] < 2 and _is_wordy(rows[top]) and not _recurs(rows[top], rows[top + 1 :])
        is_remark = rows[top][0].startswith("#") or head[top].line <= kept_lines
        if not is_title and not (is_remark and len(rows[top]) < width):
            return top
    return 0


def _as_known(row: Row, known_names: Collection[str]) -> list[str]:
    """A name that differs from the specification's only in case is that name."""
    if not (spellings := {plain(name): name for name in set(known_names).difference(row)}):
        return list(row)
    return [cell if cell in known_names else spellings.get(plain(cell), cell) for cell in row]


def _empty_columns(file: TextFile, separator: str, first_line: int, candidates: set[int]) -> set[int]:
    with suppress(ArfError):  # it is met again in its turn
        for _, cells in records(file, separator, first_line) if candidates else ():
            if not (candidates := {i for i in candidates if i >= len(cells) or not cells[i].strip()}):
                break
    return candidates


def _is_number(cell: str) -> bool:
    """Or a mark for a missing one."""
    return not is_word(cell) or is_numeral(cell)


def _is_wordy(row: Row) -> bool:
    """Without a number. Na is also sodium, and inf inflation."""
    return all(
        not is_numeral(cell) and ((number := to_number(cell)) is None or not isfinite(number)) for cell in row
    )


def _column(rows: Sequence[Row], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row)]


def _is_above_numbers(row: Row, body: Sequence[Row]) -> bool:
    columns = (_column(body, index) for index, cell in enumerate(row) if not _is_number(cell))
    return any(all(map(_is_number, below)) and not _is_wordy(below) for below in columns)


def _recurs(row: Row, body: Sequence[Row]) -> bool:
    """Whether one of its words comes again in the same column."""
    return any(cell in _column(body, index) for index, cell in enumerate(row) if not _is_number(cell))


def _is_units(row: Row, body: Sequence[Row]) -> bool:
    if set(row) <= {"", "-"}:
        return True
    is_telling = len(body) >= TELLING_ROWS and not _recurs(row, body)
    return is_telling and _is_wordy(row) and _is_above_numbers(row, body)


def _could_number_columns(row: Row) -> bool:
    """As pandas does: from 0, or in rising order after the blank above its index."""
    if row[0]:
        return row == [str(index) for index in range(len(row))]
    numbers = [number for cell in row[1:] if (number := to_number(cell)) is not None]
    return len(numbers) == len(row) - 1 and all(left < right for left, right in pairwise(numbers))


def _is_header(first: Row, body: Sequence[Row], known_names: Collection[str]) -> bool | None:
    if any(cell in known_names for cell in first):
        return True
    if any(default_name(index) in known_names for index in range(len(first))):
        return False
    if _could_number_columns(first):
        return None
    if all(map(_is_number, first)):
        return False
    recurs = _recurs(first, body)
    if _is_wordy(first):
        return True if not recurs or _is_above_numbers(first, body) else None
    # Numbers beside words: most often data, but years and wavelengths also name columns.
    return False if recurs else None
