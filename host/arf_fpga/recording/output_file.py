"""A CSV file of results by row, which a resumed run takes up where its checkpoint left it."""

import gzip
import os
import sys
import zlib
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from hashlib import sha256
from pathlib import Path
from typing import Self

from arf_fpga.checkpoint.manifest import Mark
from arf_fpga.texts import csv_line
from arf_hdl.errors import ArfError

_PIECE_BYTES = 1 << 20
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile)
_GZIP_LEVEL = 5  # 9 takes eight times as long, and saves 1% of the file
STANDARD_OUTPUT = Path("-")


class OutputFile:
    """Compressed if the name ends in .gz. Nothing that it held is lost before `begin`."""

    def __init__(self, path: Path, header: Sequence[str]) -> None:
        self.path, self._header_line = path, csv_line(header)
        self._compressed = path.suffix.lower() == ".gz"
        self._pending = bytearray()
        self._size, self._digest = 0, sha256()
        self.has_lost_reader = False  # of a pipe

    @property
    def _is_on_disk(self) -> bool:
        return self.path != STANDARD_OUTPUT and self.path.is_file()

    @property
    def _has_content(self) -> bool:
        return self._is_on_disk and self.path.stat().st_size > 0

    @property
    def is_continued(self) -> bool:
        return self._size > 0

    @property
    def is_ahead(self) -> bool:
        """Whether `begin` will cut off what was written after the mark."""
        return self.is_continued and self.path.stat().st_size > self._size

    def require_replaceable(self) -> None:
        """Refuse a file that no run wrote, such as the user's data."""
        header = self._header_line.encode()
        if self._has_content and self._start(len(header)) != header:
            raise ArfError(f"{self.path} holds something else; name another file, or replace it with --force")

    def require_start_at(self, row: int) -> None:
        """Refuse a file that holds what a run from `row` on would not write again."""
        header, expected = self._header_line.encode(), f"{self._header_line}{row},".encode()
        if self._has_content and self._start(len(expected)) not in (header, expected):
            raise ArfError(
                f"{self.path} is not the file that the checkpoint's run was writing, or has changed; "
                f"name another file for the rows from {row:,} on, or replace it with --force"
            )

    def resume(self, mark: Mark | None) -> bool:
        """Whether the file is the one that was marked. If so, it is kept up to the mark."""
        if mark is None or not self._has_content:
            return False
        digest, left = sha256(), mark.size
        with self.path.open("rb") as file:
            while piece := file.read(min(left, _PIECE_BYTES)):
                digest.update(piece)
                left -= len(piece)
        if matches := digest.hexdigest() == mark.sha256:
            self._size, self._digest = mark.size, digest
        return matches

    def __enter__(self) -> Self:
        self._file = sys.stdout.buffer if self.path == STANDARD_OUTPUT else self.path.open("ab")
        return self

    def __exit__(self, *exception: object) -> None:
        with nullcontext() if self.path == STANDARD_OUTPUT else self._file:
            self._drain()

    def begin(self) -> None:
        if self._is_on_disk:
            self._file.truncate(self._size)
        if not self.is_continued:
            self.write(self._header_line)

    def write(self, lines: str) -> None:
        self._pending += lines.encode()
        if not self._compressed or len(self._pending) >= _PIECE_BYTES:
            self._drain()

    def mark(self) -> Mark:
        """Put all on the disk first, so that no checkpoint is ever ahead of the file."""
        self._drain()
        if self._is_on_disk:
            os.fsync(self._file.fileno())
        return Mark(size=self._size, sha256=self._digest.hexdigest())

    def _drain(self) -> None:
        if not self._pending:
            return
        # Each piece is a whole gzip member, so that the file can be cut after any of them.
        content = (
            gzip.compress(self._pending, _GZIP_LEVEL, mtime=0) if self._compressed else bytes(self._pending)
        )
        self._pending.clear()
        try:
            self._file.write(content)
            self._file.flush()
        except BrokenPipeError:
            self.has_lost_reader = True
            with Path(os.devnull).open("wb") as nowhere:  # for what is still buffered, and all after it
                os.dup2(nowhere.fileno(), self._file.fileno())
        self._digest.update(content)
        self._size += len(content)

    def _start(self, size: int) -> bytes:
        with suppress(*_DAMAGE), gzip.open(self.path) if self._compressed else self.path.open("rb") as file:
            return file.read(size)
        return b""
