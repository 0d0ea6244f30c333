"""A text file as pieces of whole lines, whatever its compression, encoding and line ends."""

import codecs
import math
import re
from collections.abc import Iterator
from io import IncrementalNewlineDecoder
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from arf_fpga.data.compression import Unreadable, unpacked_chunks
from arf_fpga.data.notes import logger
from arf_fpga.data.pipe import Pipe
from arf_hdl.errors import ArfError

_PIECE_BYTES = 1 << 16
_LONGEST_LINE = 1 << 24
_FLAW = re.compile("[\0\ufffe]")

# A bad byte becomes a character that no text has, so that its error can name its line.
codecs.register_error("arf_fpga.flaw", lambda error: ("\ufffe", error.end))


class Piece(NamedTuple):
    first_line: int
    text: str  # ends in a newline
    is_last: bool


class TextFile:
    """Unless `encoding` is given, text that is not Unicode is read as `legacy`."""

    def __init__(self, path: Path, name: str, encoding: str | None, legacy: str | None) -> None:
        self.path, self.name = path, name  # messages use the name
        self.pipe: Pipe | None = None  # if `path` holds only what has come of one so far
        self.encoding = encoding  # None while all has been ASCII
        self._legacy = legacy if legacy and not legacy.startswith("utf") else "cp1252"

    @property
    def unusual_encoding(self) -> str | None:
        return None if self.encoding in (None, "utf_8", "utf-8") else self.encoding

    def pieces(self, size: int = _PIECE_BYTES, first_line: int = 1) -> Iterator[Piece]:
        """Of about `size` bytes, or as they arrive. The lines before a bad one come before its error."""
        for piece in self._pieces(size):
            if (above := first_line - piece.first_line) <= 0:
                yield piece
            elif len(lines := piece.text.split("\n", above)) > above:
                yield Piece(first_line, lines[-1], piece.is_last)

    def error(self, line: int, problem: str) -> ArfError:
        return ArfError(f"{self.name}, line {line}: {problem}")

    def _pieces(self, size: int) -> Iterator[Piece]:
        line, rest = 1, ""
        try:
            for text, is_last in self._texts(size):
                text = text.removeprefix("\ufeff") if line == 1 and not rest else rest + text
                if is_last and text and not text.endswith("\n"):
                    text += "\n"
                flaw = _FLAW.search(text) if "\0" in text or "\ufffe" in text else None
                end = text.rfind("\n", 0, flaw.start() if flaw else None) + 1
                if end or is_last:
                    yield Piece(line, text[:end], is_last and not flaw)
                line, rest = line + text.count("\n", 0, end), text[end:]
                if flaw:
                    raise self.error(line, self._explain(flaw[0]))
                if len(rest) > _LONGEST_LINE:
                    raise self.error(line, f"a line exceeds {_LONGEST_LINE >> 20} MiB; is this a table?")
        except Unreadable as error:
            where = f", from line {line} on" if line > 1 else ""
            raise ArfError(f"{self.name}{where}: {error}") from None

    def _texts(self, size: int) -> Iterator[tuple[str, bool]]:
        newlines, decoder = IncrementalNewlineDecoder(None, translate=True), None
        for chunk, is_last in self._chunks(size):
            if decoder is None and (self.encoding or not chunk.isascii()):
                self.encoding = self.encoding or self._encoding_of(chunk)
                decoder = codecs.getincrementaldecoder(self.encoding)("arf_fpga.flaw")
            try:
                text = decoder.decode(chunk, is_last) if decoder else chunk.decode()
            except UnicodeError as error:  # UTF-16 was named, but has no byte-order mark
                raise ArfError(f"{self.name}: {error}; name the file's encoding with --encoding") from None
            yield newlines.decode(text, is_last), is_last

    def _chunks(self, size: int) -> Iterator[tuple[bytes, bool]]:
        """Bytes up to the end of a line, and whether they are the last."""
        for chunk, is_last in unpacked_chunks(self.path, size, _LONGEST_LINE):
            yield chunk, is_last and self.pipe is None
        if self.pipe and self.pipe.is_followed:
            yield from self.pipe.chunks(size)

    def _encoding_of(self, chunk: bytes) -> str:
        sample = chunk + b"\0" * (len(chunk) % 2)  # UTF-16 may have been cut within its newline
        unicode = charset_normalizer.from_bytes(sample, cp_isolation=["utf_8", "utf_16"], threshold=math.inf)
        if match := unicode.best():
            return match.encoding
        logger.warning(
            "%s is read as %s; if its letters look wrong, give --encoding", self.name, self._legacy
        )
        return self._legacy

    def _explain(self, flaw: str) -> str:
        if flaw == "\0":
            return "a NUL is no text; remove it, save the data as CSV, or give --encoding if it is UTF-16"
        name = codecs.lookup(self.encoding or "ascii").name
        return (
            f"this is cut short, or not {name} text; name the encoding with --encoding, or save it as UTF-8"
        )
