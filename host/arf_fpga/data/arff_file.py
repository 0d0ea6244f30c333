"""ARFF files, dense and sparse, parsed by liac-arff."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain

import arff
import numpy as np

from arf_fpga.data.cells import distinct
from arf_fpga.data.source import Block, Source, limited
from arf_fpga.data.text_file import TextFile
from arf_hdl.errors import ArfError
from arf_hdl.spec import Reading

# Declarations that Weka reads, respelt as liac-arff needs them.
_RESPELLINGS = [
    (r"^(@\w+)\s+", r"\1 "),
    (r"(\}|\s(?:numeric|real|integer|string))\s*%[^'\"}]*$", r"\1"),  # a trailing comment
    (r"^(@attribute [^\s'\"{]+)\{", r"\1 {"),
    (r"(\s(?:numeric|real|integer))\s*[\[(][^'\"{}]*[\])]$", r"\1"),  # a range
    (r"^(@attribute .+\s)integer$", r"\1numeric"),  # or fractions would be cut off
    (r"^(@attribute (?:'.*?'|\".*?\"|[^\s'\"]+)\s+)date\b.*", r"\1string"),
]
# Quoted text, to be kept, or else a comment after a row.
_ROW_COMMENT = re.compile(r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|\s%.*""")
_REMEDY = "mend the line, or remove it if the file was cut short"
_PIECE_BYTES = 1 << 18


def _statements(file: TextFile, size: int = _PIECE_BYTES) -> Iterator[list[tuple[int, str]]]:
    """Each piece's numbered lines, without those that are empty or comments."""
    for piece in file.pieces(size):
        lines = enumerate(map(str.strip, piece.text.split("\n")), piece.first_line)
        yield [(number, text) for number, text in lines if text and not text.startswith("%")]


def is_arff(file: TextFile) -> bool:
    _, first = next(chain.from_iterable(_statements(file, size=1024)), (0, ""))
    return first.lower().startswith(("@relation", "@attribute"))


class _Parser:
    """One pass over a file. It counts lines itself, since liac-arff does not for rows read lazily."""

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self._line = self._last_at_hand = 0
        with self._naming_the_line():
            self._document = arff.load(self._statements(), return_type=arff.DENSE_GEN)
        self.attributes: list[tuple[str, str | list[str | None]]] = self._document["attributes"]

    def batches(self, most: int) -> Iterator[list[tuple[int, list[float | str | None]]]]:
        """Rows and their lines. None is held back for one that has yet to arrive, or for a bad one."""
        batch = []
        try:
            with self._naming_the_line():
                for row in self._document["data"]:
                    batch.append((self._line, row))
                    if len(batch) == most or self._line == self._last_at_hand:
                        yield batch
                        batch = []
        except ArfError:
            if batch:
                yield batch
            raise

    def _lines(self) -> Iterator[tuple[int, str]]:
        for lines in filter(None, _statements(self._file)):
            self._last_at_hand = lines[-1][0]
            yield from lines

    def _statements(self) -> Iterator[str]:
        for number, text in self._lines():
            self._line = number
            if text.startswith("@"):
                for pattern, replacement in _RESPELLINGS:
                    text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
                # liac-arff takes exponential time to refuse this.
                if re.search(r"\s\{.*,", text) and not text.endswith("}"):
                    raise arff.BadAttributeType
                if re.search(r"\{\s*\}$", text):
                    raise self._file.error(
                        number, "the attribute declares no values; list them in the braces"
                    )
            elif "%" in text:
                text = _ROW_COMMENT.sub(r"\1", text).rstrip()
            yield text.removesuffix(",")  # MOA ends each row with a comma

    @contextmanager
    def _naming_the_line(self) -> Iterator[None]:
        try:
            yield
        except arff.BadDataFormat:
            problem = f"expected {len(self.attributes)} values in this row"
            raise self._file.error(self._line, f"{problem}; {_REMEDY}") from None
        except arff.ArffException as error:
            problem = re.sub(r",? (at|in) line %d", "", error.message)
            if isinstance(error, arff.BadLayout):  # the only one that escapes its message for formatting
                problem = f"{problem.replace('%%', '%').rstrip('.')}; {_REMEDY}"
            raise self._file.error(self._line, problem) from None
        except ValueError as error:
            if type(error) is not ValueError:
                raise
            raise self._file.error(self._line, "not valid ARFF") from None


class ArffFile(Source):
    def __init__(self, file: TextFile) -> None:
        self._file = file
        attributes = _Parser(file).attributes
        self._numeric = {name for name, kind in attributes if kind in ("NUMERIC", "REAL")}
        categories = {
            name: [value for value in dict.fromkeys(kind) if value is not None]
            for name, kind in attributes
            if isinstance(kind, list)
        }
        super().__init__(file.name, [name for name, _ in attributes], categories)

    def count_rows(self) -> int:
        return sum(not text.startswith("@") for lines in _statements(self._file) for _, text in lines)

    @property
    def reading(self) -> Reading:
        return Reading(encoding=self._file.unusual_encoding)

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        return limited(self._blocks(), limit)

    def _blocks(self) -> Iterator[Block]:
        for batch in _Parser(self._file).batches(self.block_rows):
            lines, rows = zip(*batch, strict=True)
            columns = {
                name: np.array(cells, np.float64) if name in self._numeric else distinct(cells)
                for name, cells in zip(self.columns, zip(*rows, strict=True), strict=True)
            }
            yield Block(columns, lines)
