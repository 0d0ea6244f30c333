"""The numbered lines of a text file."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO, TypeVar

from arf_hdl.errors import ArfError

T = TypeVar("T")
Line = tuple[int, str]


def open_text(path: Path, mode: str, **options: Any) -> TextIO:
    """Compressed if the name ends in .gz."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, f"{mode}t", **options)


class TextFile(NamedTuple):
    path: Path
    name: str  # what messages call it

    def lines(self) -> Iterator[Line]:
        number = 0
        try:
            # Bad bytes are let through the decoder, which reads ahead, to be met on their own line.
            with open_text(self.path, "r", encoding="utf-8-sig", errors="surrogateescape") as file:
                for number, line in enumerate(file, 1):
                    if not line.isascii():
                        line.encode()
                    if "\0" in line:
                        raise UnicodeError
                    yield number, line
        except UnicodeError:
            raise self.error(number, "not UTF-8 text; save the data as CSV or ARFF in UTF-8") from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self.error(number + 1, f"the gzip file is damaged or cut short ({error})") from None
        except OSError as error:
            raise ArfError(f"{self.name}: {error.strerror}") from None

    def error(self, line: int, problem: str) -> ArfError:
        return ArfError(f"{self.name}, line {line}: {problem}")


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
