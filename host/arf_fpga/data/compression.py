"""A file's bytes, unpacked. A pipe has no name to tell its compression by, so the first bytes do."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError)


def is_compressed(path: Path) -> bool:
    return _opener(path) is not None


def open_unpacked(path: Path) -> Any:
    opener = _opener(path)
    return opener(path) if opener else path.open("rb")


@contextmanager
def _open_member(path: Path) -> Iterator[Any]:
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if len(names) != 1:
            raise BadZipFile("it is a workbook, or holds several files; save the table alone as CSV")
        with archive.open(names[0]) as member:
            yield member


_OPENERS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"PK\x03\x04": _open_member,
}


def _opener(path: Path) -> Callable[[Path], Any] | None:
    with path.open("rb") as file:
        start = file.read(8)
    return next((opener for mark, opener in _OPENERS.items() if re.match(mark, start)), None)
