"""An ARFF file's declarations and rows, through liac-arff, with errors that name their line."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import arff

from arf_fpga.data.text_file import Piece, TextFile
from arf_hdl.errors import ArfError

# Declarations that Weka reads, respelt as liac-arff needs them.
_RESPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"^(@\w+)\s+", r"\1 "),
        (r"(\}|\s(?:numeric|real|integer|string))\s*%[^'\"}]*$", r"\1"),  # a trailing comment
        (r"^(@attribute [^\s'\"{]+)\{", r"\1 {"),
        (r"(\s(?:numeric|real|integer))\s*[\[(][^'\"{}]*[\])]$", r"\1"),  # a range
        (r"^(@attribute .+\s)integer$", r"\1numeric"),  # or fractions would be cut off
        (r"^(@attribute (?:'.*?'|\".*?\"|[^\s'\"]+)\s+)date\b.*", r"\1string"),
    ]
]
_QUOTED = r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""
_QUOTED_OR_COMMENT = re.compile(rf"{_QUOTED}|\s%.*")
_QUOTED_OR_GAP = re.compile(rf"{_QUOTED}|\s*,\s*|\s+")
_WEIGHT = re.compile(r",\s*\{[\d.eE+-]+\}$")
_REMEDY = "mend the line, or remove it if the file was cut short"


class Header(NamedTuple):
    declarations: list[str]
    attributes: list[tuple[str, str | list[str | None]]]  # a name, and a type or the values
    first_line: int  # of the rows


def statements(piece: Piece) -> list[tuple[int, str]]:
    """The numbered lines, without those that are empty or comments."""
    lines = enumerate(map(str.strip, piece.text.split("\n")), piece.first_line)
    return [(line, text) for line, text in lines if text not in ("", ",") and text[0] != "%"]


def is_arff(file: TextFile) -> bool:
    _, first = next(chain.from_iterable(map(statements, file.pieces(1024))), (0, ""))
    return first.lower().startswith(("@relation", "@attribute"))


def read_header(file: TextFile) -> Header:
    declarations: list[str] = []
    line = 0

    def respelt() -> Iterator[str]:
        nonlocal line
        for line, text in chain.from_iterable(map(statements, file.pieces())):
            declarations.append(_respelt(file, line, text))
            yield declarations[-1]

    try:
        # It stops at @data, since the rows are asked for lazily.
        attributes = arff.load(respelt(), return_type=arff.DENSE_GEN)["attributes"]
    except ArfError:
        raise
    except (arff.ArffException, ValueError) as error:
        raise file.error(line, _explain(error)) from None
    return Header(declarations, attributes, line + 1)


def _respelt(file: TextFile, line: int, text: str) -> str:
    if not text.startswith("@"):  # liac-arff passes over it
        return text
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    # liac-arff takes exponential time to refuse this.
    if re.search(r"\s\{.*,", text) and not text.endswith("}"):
        raise arff.BadAttributeType
    if re.search(r"\{\s*\}$", text):
        raise file.error(line, "the attribute declares no values; list them in the braces")
    return text.removesuffix(",")


class RowParser:
    """Gives a row as a list; or, if all are `sparse`, as a dict of the positions that it names."""

    def __init__(self, file: TextFile, header: Header, *, sparse: bool) -> None:
        self._file, self._width = file, len(header.attributes)
        self._next: list[str] = []  # liac-arff pulls its lines, so each is put here for it
        lines = chain(header.declarations, iter(self._next.pop, None))
        self._rows = arff.load(lines, return_type=arff.LOD_GEN if sparse else arff.DENSE_GEN)["data"]

    def parse(self, line: int, text: str) -> Any:
        if "%" in text:
            text = _QUOTED_OR_COMMENT.sub(r"\1", text).rstrip()
        if text[0] != "{" and ("\t" in text or "," not in text):  # Weka takes blanks for commas
            text = _QUOTED_OR_GAP.sub(lambda match: match[1] or ",", text)
        # MOA ends each row with a comma. liac-arff would pass over an empty row, and wait for another.
        self._next.append(text.removesuffix(",") or "?")
        try:
            return next(self._rows)
        except arff.BadDataFormat:
            raise self._file.error(line, f"expected {self._width} values in this row; {_REMEDY}") from None
        except (arff.ArffException, ValueError) as error:
            if _WEIGHT.search(text):
                raise self._file.error(
                    line, "instance weights are not read; save the file without them"
                ) from None
            raise self._file.error(line, _explain(error)) from None


def _explain(error: Any) -> str:
    if not isinstance(error, arff.ArffException):
        return "not valid ARFF"
    problem = re.sub(r",? (at|in) line %d", "", error.message)
    if isinstance(error, arff.BadLayout):  # the only one that escapes its message for formatting
        return f"{problem.replace('%%', '%').rstrip('.')}; {_REMEDY}"
    return problem
