"""The codes of one column's categories, or of the classes, as new values arrive."""

from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import Cells, Distinct, may_be_class, to_number, to_text, to_truth
from arf_fpga.data.notes import logger
from arf_fpga.data.source import abridge
from arf_hdl.spec import Categorical, Label, NominalFeature

UNLABELLED = -1
_NOTED_CLASSES = 8  # of those adopted in one run


class BadValue(Exception):
    """What is wrong with a value; whoever catches it knows where the value is."""


class Adoptions:
    """What the vocabularies of one encoder share."""

    def __init__(self) -> None:
        self.changed: dict[str, Vocabulary] = {}  # by column
        self.paused = False


class Vocabulary:
    """Finds a value's code: by its spelling, or else by its meaning, so that 1.0 is 1.

    A new value takes a spare code. With `grow`, there are as many as the limits allow.
    """

    def __init__(self, column: Categorical, grow: bool, adoptions: Adoptions) -> None:
        self._column, self._adoptions = column, adoptions
        self._room = column.most if grow else column.count
        self._is_label = isinstance(column, Label)
        self._missing = UNLABELLED if self._is_label else 0
        self._by_text: dict[str, int] = {}
        self._by_letters: dict[str, int] = {}  # an accent may be a character of its own
        self._by_truth: dict[bool, int] = {}
        self._by_number: dict[float, int] = {}
        for text in column.names:
            self._enter(text)
        self._has_noted = False

    @property
    def is_open(self) -> bool:
        return len(self._by_text) < self._room

    @property
    def needs_spelling(self) -> bool:
        return self._is_label or len(self._by_number) < len(self._by_text)

    def fields(self) -> dict[str, Any]:
        """Those of the column that adoption changes."""
        adopted = tuple(self._by_text)[len(self._column.declared) :]
        return {"adopted": adopted, "spare": max(self._column.spare, len(adopted))}

    def look_up(self, cells: Cells) -> NDArray[np.float64] | None:
        """The codes of a column, quickly; None unless all are known."""
        if isinstance(cells, Distinct):
            found = [self._missing if v is None else self._by_text.get(to_text(v)) for v in cells.values]
            return None if None in found else np.array(found, np.float64)[cells.indexes]
        if not self._by_number:
            return None
        known, codes = np.array(sorted(self._by_number.items())).T
        places = np.searchsorted(known[:-1], cells)
        return codes[places] if (known[places] == cells).all() else None

    def __call__(self, value: Any) -> int:
        if value is None:
            return self._missing
        if (code := self._by_text.get(text := to_text(value))) is not None:
            return code
        if not text.isascii() and (code := self._by_letters.get(normalize("NFC", text))) is not None:
            return code
        truth = to_truth(value)
        if truth is not None and truth in self._by_truth:
            return self._by_truth[truth]
        number = to_number(value) if truth is None else float(truth)
        if number is not None and number in self._by_number:
            return self._by_number[number]
        if number != number:
            return self._mark(text)
        if self.is_open:
            return self._missing if self._adoptions.paused else self._adopt(text)
        problem = f"{text!r} is not among {abridge(list(self._by_text))}, and {self._shortage()}"
        if isinstance(self._column, NominalFeature):
            return self._read_as_missing(
                f"{problem}, so it and any like it are read as missing", self._remedy()
            )
        raise BadValue(f"{problem}; {self._remedy()}")

    def _mark(self, text: str) -> int:
        """For a mark such as NA, which the column does not declare."""
        if not self._is_label:
            return self._missing
        problem = f"{text!r} is not among {abridge(list(self._by_text))}"
        if not may_be_class(text):
            return self._read_as_missing(problem, "it and any like it are read as missing")
        if self.is_open and len(self._by_number) < len(self._by_text):  # among words
            return self._adopt(text)
        raise BadValue(f"{problem}; leave such cells blank, or add it to label.classes for a fresh forest")

    def _enter(self, text: str) -> int:
        code = self._by_text[text] = self._column.first_code + len(self._by_text)
        if not text.isascii():
            self._by_letters[normalize("NFC", text)] = code
        if (truth := to_truth(text)) is not None:
            self._by_truth[truth] = code
        if (number := to_number(text)) is not None and number == number:
            self._by_number[number] = code
        return code

    def _adopt(self, text: str) -> int:
        column, known = self._column, len(self._by_text)
        # Nothing is news to a column that declares no values.
        if column.declared and known < len(column.names) + (_NOTED_CLASSES if self._is_label else 1):
            kind = "class" if self._is_label else "category"
            effect = "takes a spare code" if known < column.count else "makes the forest grow"
            logger.warning("column %r: the new %s %r %s", column.name, kind, text, effect)
        self._adoptions.changed[column.name] = self
        return self._enter(text)

    def _shortage(self) -> str:
        if self._room == self._column.most:
            return f"the limit is {self._room:,}"
        return (
            f"its spare codes ({self._column.spare}) are used up"
            if self._column.spare
            else "no code is spare"
        )

    def _remedy(self) -> str:
        if self._room == self._column.most:
            return "check that this is the right column"
        option = "--spare-classes" if self._is_label else "--spare-categories"
        return f"run on the model with --grow, or give a fresh forest more with {option}"

    def _read_as_missing(self, problem: str, advice: str) -> int:
        if not self._has_noted:
            self._has_noted = True
            logger.warning("column %r: %s; %s", self._column.name, problem, advice)
        return self._missing
