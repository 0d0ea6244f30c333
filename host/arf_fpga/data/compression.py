"""A file's bytes, unpacked. A pipe has no name to tell its compression by, so the content does."""

import os
from bz2 import BZ2File
from collections.abc import Iterator
from lzma import LZMAFile
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from xopen import xopen

_ZIP = b"PK\x03\x04"


class Unreadable(Exception):
    """Why the rest of a file cannot be read; whoever catches it knows how far it got."""


def unpacked_chunks(path: Path, size: int, longest_line: int) -> Iterator[tuple[bytes, bool]]:
    """About `size` bytes up to the end of a line, and whether they are the last."""
    try:
        # By its descriptor, since xopen would trust the name, though a browser may have unpacked a .gz file.
        with (
            path.open("rb") as named,
            open(named.fileno(), "rb", closefd=False) as file,
            _unpacked(file) as data,
        ):
            while chunk := data.read(size) + data.readline(longest_line):
                is_last = not data.peek(1)
                if is_last and isinstance(data, BZ2File | LZMAFile) and _ended_at_damage(data, file):
                    raise EOFError("a later part of it cannot be unpacked")
                yield chunk, is_last
    except (BadZipFile, RuntimeError) as error:  # the second is for a password or an unknown method
        raise Unreadable(f"cannot read this zip file: {error}") from None
    except Exception as error:  # each kind of compression has errors of its own
        damage = f"the compressed file is damaged or cut short ({error}); fetch or pack it again"
        raise Unreadable(getattr(error, "strerror", None) or damage) from None


def _ended_at_damage(data: Any, file: Any) -> bool:
    """bz2 and lzma take a damaged part of a file, unless it is the first, for its end. Zeros are padding."""
    if data._buffer.raw._decompressor.eof:  # which nothing public tells
        return False
    file.seek(min(file.tell(), os.fstat(file.fileno()).st_size - 4))
    return any(file.peek())


def is_compressed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.peek().startswith(_ZIP) or xopen(file, "rb", threads=0) is not file


def _unpacked(file: Any) -> Any:
    """gzip, bzip2, xz, Zstandard, or a zip file of one table."""
    if not file.peek().startswith(_ZIP):
        return xopen(file, "rb", threads=0)
    archive = ZipFile(file)
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if len(names) != 1:
        raise BadZipFile("it is a workbook, or holds several files; save the table alone as CSV")
    return archive.open(names[0])
