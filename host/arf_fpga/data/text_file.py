"""A text file as pieces of whole lines, whatever its compression, encoding and line ends."""

import codecs
import logging
import math
import re
from collections.abc import Iterator
from io import IncrementalNewlineDecoder
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import charset_normalizer

from arf_fpga.data.compression import DAMAGE, open_unpacked
from arf_fpga.data.pipe import Pipe
from arf_hdl.errors import ArfError

log = logging.getLogger(__name__)

_PIECE_BYTES = 1 << 16
_LONGEST_LINE = 1 << 24
_UNICODE = ("utf_8", "utf_16")
_WESTERN = "cp1252"
_FLAW = re.compile("[\0\ufffe]")

# A bad byte becomes a character that no text has, to be met on its own line. surrogateescape fails on UTF-16.
_MARK_FLAWS = "arf_fpga.mark"
codecs.register_error(_MARK_FLAWS, lambda error: ("\ufffe", error.end))


class Piece(NamedTuple):
    first_line: int
    text: str  # ends in a newline
    is_last: bool


class TextFile:
    """`path` holds all of it, or else what has come so far of a `pipe`.

    Unless `encoding` is given, text that is not Unicode is read as `legacy`.
    """

    def __init__(
        self,
        path: Path,
        name: str,
        encoding: str | None = None,
        legacy: str | None = None,
        pipe: Pipe | None = None,
    ) -> None:
        self.path, self.name, self.pipe = path, name, pipe  # messages use the name
        self.encoding = encoding  # None while all has been ASCII
        self._legacy = legacy if legacy and not legacy.startswith("utf") else _WESTERN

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

    def _pieces(self, size: int) -> Iterator[Piece]:
        line, rest, decoder = 1, "", None
        newlines = IncrementalNewlineDecoder(None, translate=True)
        try:
            for chunk, is_last in self._chunks(size):
                if decoder is None and (self.encoding or not chunk.isascii()):
                    decoder = self._decoder(chunk)
                text = decoder.decode(chunk, is_last) if decoder else chunk.decode()
                text = rest + newlines.decode(text, is_last)
                if line == 1:
                    text = text.removeprefix("\ufeff")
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
        except DAMAGE as error:
            raise self.error(line, f"the compressed file is damaged or cut short ({error})") from None
        except BadZipFile as error:
            raise ArfError(f"{self.name}: cannot read this zip file: {error}") from None
        except UnicodeError as error:
            raise self.error(line, f"{error}; name the file's encoding with --encoding") from None
        except OSError as error:
            raise ArfError(f"{self.name}: {error.strerror or error}") from None

    def error(self, line: int, problem: str) -> ArfError:
        return ArfError(f"{self.name}, line {line}: {problem}")

    def _chunks(self, size: int) -> Iterator[tuple[bytes, bool]]:
        """Bytes up to the end of a line, and whether they are the last."""
        with open_unpacked(self.path) as file:
            while chunk := file.read(size) + file.readline(_LONGEST_LINE):
                yield chunk, self.pipe is None and not file.peek(1)
        if self.pipe and self.pipe.is_followed:
            yield from self.pipe.chunks(size)

    def _decoder(self, chunk: bytes) -> codecs.IncrementalDecoder:
        if self.encoding is None:
            choices = [*_UNICODE, self._legacy]
            sample = chunk + b"\0" * (len(chunk) % 2)  # UTF-16 may have been cut within its newline
            matches = charset_normalizer.from_bytes(sample, cp_isolation=choices, threshold=math.inf)
            found = [match.encoding for match in matches]  # its favourite is cp1252 for some valid UTF-8
            self.encoding = next((name for name in _UNICODE if name in found), self._legacy)
            if self.encoding not in _UNICODE:
                log.warning(
                    "%s is read as %s; if its letters look wrong, give --encoding", self.name, self.encoding
                )
        return codecs.getincrementaldecoder(self.encoding)(_MARK_FLAWS)

    def _explain(self, flaw: str) -> str:
        if flaw == "\0":
            return "a NUL is no text; remove it, save the data as CSV, or give --encoding if it is UTF-16"
        name = codecs.lookup(self.encoding or "ascii").name
        return (
            f"this is cut short, or not {name} text; name the encoding with --encoding, or save it as UTF-8"
        )
