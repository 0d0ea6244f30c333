"""A sweep's CSV file. Rows are only ever appended, each as soon as it is known."""

import csv
import fcntl
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from io import FileIO
from pathlib import Path
from typing import Any

from arf_boards.resources import TITLES
from arf_fpga.texts import csv_line, parse_value, setting_text
from arf_hdl.errors import ArfError

Row = dict[str, Any]

RUN_COLUMNS = ("samples", "accuracy", "kappa", "kappa_temporal", "drift_warnings", "drifts", "seconds")
_NUMBERS = (*RUN_COLUMNS, "cycles_per_sample", *TITLES)
_MAY_BE_UNDEFINED = ("kappa", "kappa_temporal")
_COLUMNS = (*_NUMBERS, "fits", "board", "cycles_method", "area_method", "data_id", "settings_id")
_LONGEST_HEADER = 4096
ANOTHER_FILE = "name another table with -o"


def identifier(text: str) -> str:
    """It begins with a letter, so that no spreadsheet takes it for a number."""
    return "x" + sha256(text.encode()).hexdigest()[:15]


class Table:
    """`rows` are those that it has. Nothing is changed before the first `add`."""

    def __init__(self, path: Path, file: FileIO, keys: Sequence[str]) -> None:
        self.path, self._file = path, file
        self._header = [*keys, "seed", *_COLUMNS]
        self.rows: list[Row] = []
        self._kept_bytes, self._lacking = 0, _line(self._header)
        file.seek(0)
        if head := file.read(_LONGEST_HEADER):
            self._require_header(_cells(head.splitlines()[0]))
            self._read(head + file.readall())

    def add(self, row: Mapping[str, Any]) -> None:
        content = self._lacking + _line([row[column] for column in self._header])
        self._file.truncate(self._kept_bytes)
        while content:  # a full disk takes only a part, and then raises
            content = content[self._file.write(content) :]
        self._kept_bytes, self._lacking = self._file.tell(), b""
        self.rows.append({column: row[column] for column in self._header})
        os.fsync(self._file.fileno())

    def _require_header(self, found: list[str]) -> None:
        if found[-len(_COLUMNS) :] != list(_COLUMNS):
            raise ArfError(f"{self.path} exists and is not the table of a sweep; {ANOTHER_FILE}")
        if found != self._header:
            keys = ", ".join(found[: -len(_COLUMNS)])
            raise ArfError(
                f"{self.path} is a sweep over {keys}; give --grid the same keys, or {ANOTHER_FILE}"
            )

    def _read(self, content: bytes) -> None:
        header, *lines = content.splitlines(keepends=True)
        kept = [header]
        for number, line in enumerate(lines, 2):
            if row := self._parse(line):
                self.rows.append(row)
            elif not line.endswith(b"\n") and number == len(lines) + 1:
                break  # a crash cut it short
            elif line.strip(b", \r\n"):
                raise ArfError(f"{self.path}, line {number}, is not a row of a sweep; delete that line")
            kept.append(line)
        self._kept_bytes, self._lacking = sum(map(len, kept)), b"" if kept[-1].endswith(b"\n") else b"\n"

    def _parse(self, line: bytes) -> Row | None:
        cells = _cells(line)
        if len(cells) != len(self._header) or len(cells[-1]) != len(identifier("")):
            return None
        row = {
            column: parse_value(cell) if cell else None
            for column, cell in zip(self._header, cells, strict=True)
        }
        is_whole = all(
            isinstance(row[column], int | float) or (row[column] is None and column in _MAY_BE_UNDEFINED)
            for column in _NUMBERS
        )
        return row if is_whole else None


@contextmanager
def open_table(path: Path, keys: Sequence[str]) -> Iterator[Table]:
    existed = path.exists()
    with FileIO(path, "a+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ArfError(f"another sweep is writing {path}; wait for it, or {ANOTHER_FILE}") from None
        try:
            yield Table(path, file, keys)
        finally:
            if not existed and not os.fstat(file.fileno()).st_size:
                path.unlink(missing_ok=True)


def _line(values: Sequence[Any]) -> bytes:
    return csv_line("" if value is None else setting_text(value) for value in values).encode()


def _cells(line: bytes) -> list[str]:
    return next(csv.reader([line.decode("utf-8-sig", errors="replace")]), [])
