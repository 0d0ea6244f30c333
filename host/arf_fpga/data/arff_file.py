"""ARFF files, dense and sparse, parsed by liac-arff."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice

import arff
import numpy as np

from arf_fpga.data.cells import distinct
from arf_fpga.data.source import Block, Source
from arf_fpga.data.text_file import TextFile, batches

# Declarations that Weka reads, respelt as liac-arff needs them.
_RESPELLINGS = [
    (r"^(@\w+)\s+", r"\1 "),
    (r"(\}|\s(?:numeric|real|integer|string))\s*%[^'\"}]*$", r"\1"),  # a trailing comment
    (r"^(@attribute [^\s'\"{]+)\{", r"\1 {"),
    (r"^(@attribute .+\s)integer$", r"\1numeric"),  # or fractions would be cut off
    (r"^(@attribute (?:'.*?'|\".*?\"|[^\s'\"]+)\s+)date\b.*", r"\1string"),
]
# Quoted text, to be kept, or else a comment after a row.
_ROW_COMMENT = re.compile(r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|\s%.*""")


def is_arff(file: TextFile) -> bool:
    statements = (text for _, line in file.lines() if (text := line.strip()) and not text.startswith("%"))
    return next(statements, "").lower().startswith(("@relation", "@attribute"))


class _Parser:
    """One pass over a file. It counts lines itself, since liac-arff does not for rows read lazily."""

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self._line = 0
        with self._naming_the_line():
            self._document = arff.load(self._statements(), return_type=arff.DENSE_GEN)
        self.attributes: list[tuple[str, str | list[str | None]]] = self._document["attributes"]

    def rows(self) -> Iterator[tuple[int, list[float | str | None]]]:
        with self._naming_the_line():
            for row in self._document["data"]:
                yield self._line, row

    def _statements(self) -> Iterator[str]:
        for number, line in self._file.lines():
            self._line = number
            text = line.strip()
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
            raise self._file.error(
                self._line, f"expected {len(self.attributes)} values in this row"
            ) from None
        except arff.ArffException as error:
            problem = re.sub(r",? (at|in) line %d", "", error.message)
            if isinstance(error, arff.BadLayout):  # the only one that escapes its message for formatting
                problem = problem.replace("%%", "%")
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
        return sum(line.lstrip()[:1] not in "%@" for _, line in self._file.lines())

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        for batch in batches(islice(_Parser(self._file).rows(), limit), self.block_rows):
            lines, rows = zip(*batch, strict=True)
            columns = {
                name: np.array(cells, np.float64) if name in self._numeric else distinct(cells)
                for name, cells in zip(self.columns, zip(*rows, strict=True), strict=True)
            }
            yield Block(columns, lines)
