"""A file's bytes, unpacked. A pipe has no name to tell its compression by, so the content does."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from xopen import xopen

_ZIP = b"PK\x03\x04"


@contextmanager
def open_unpacked(path: Path) -> Iterator[Any]:
    """gzip, bzip2, xz, Zstandard, or a zip file of one table."""
    # xopen would trust the name, though a browser may have unpacked a .gz file.
    with path.open("rb") as named, open(named.fileno(), "rb", closefd=False) as file:
        with (
            _only_member(ZipFile(file))
            if file.peek().startswith(_ZIP)
            else xopen(file, "rb", threads=0) as data
        ):
            yield data


def is_compressed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.peek().startswith(_ZIP) or xopen(file, "rb", threads=0) is not file


def _only_member(archive: ZipFile) -> Any:
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if len(names) != 1:
        raise BadZipFile("it is a workbook, or holds several files; save the table alone as CSV")
    return archive.open(names[0])
