"""Numbers with a decimal comma, or with marks between their thousands."""

import re
from collections.abc import Sequence
from typing import Literal

from arf_fpga.data.cells import is_word

Mark = Literal[".", ","]

_GAPS = " \u00a0\u202f'\u2019"
_OTHER: dict[Mark, Mark] = {".": ",", ",": "."}
_TELLING_VALUES = 16  # of a column, for whether it holds numbers


def _numeral(mark: Mark) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{_OTHER[mark]}{_GAPS}])\d{{3}}(?:(?P=gap)\d{{3}})*"
    return re.compile(rf"\s*[-+\u2212]?(?:{grouped}|\d+|(?=[{mark}]\d))(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?\s*")


_NUMERALS = {mark: _numeral(mark) for mark in _OTHER}
_TO_PLAIN = {mark: str.maketrans(f"{mark}\u2212", ".-", other + _GAPS) for mark, other in _OTHER.items()}
_WHOLE_NUMBER = re.compile(r"-?(0|[1-9]\d{0,2}(\.\d{3})*)")  # if points part its thousands
_has_digit = re.compile(r"\d").search
_GROUPING = {mark: re.compile(rf"\d[{other}{_GAPS}]\d|\u2212") for mark, other in _OTHER.items()}


class Doubt(Exception):
    """Holds a cell whose mark could stand before decimals or between thousands."""


def is_numeral(cell: str) -> bool:
    return bool(_marks_of(cell))


def _marks_of(cell: str) -> list[Mark]:
    """The decimal marks with which the cell is a number: 1,5 needs a comma, but 1,234 could have either."""
    return [mark for mark, numeral in _NUMERALS.items() if numeral.fullmatch(cell)]


def _holds_numbers(values: Sequence[str]) -> bool:
    first = values[:_TELLING_VALUES]
    return 2 * sum(is_numeral(value) or not is_word(value) for value in first) >= len(first)


def _thousands_among(values: Sequence[str]) -> str | None:
    """A cell like 1.200 beside one like 850. A program that keeps the zeros of decimals writes 850.000."""
    cell = next((value for value in values if value.endswith("0") and "." in value), None)
    if cell and all(_WHOLE_NUMBER.fullmatch(value) for value in values if _has_digit(value)):
        return cell if any(value.isdecimal() and int(value) for value in values) else None
    return None


class DecimalMark:
    """One file's. It is `given`, or else the first that a cell needs, or else in doubt the `usual` one."""

    def __init__(self, given: Mark | None, usual: Mark | None) -> None:
        self.mark, self._usual = given, usual
        self.worth_keeping = given  # a point is, only if there are commas too
        self._has_passed_points = self._suspects_thousands = False

    def needs_a_look(self, text: str) -> bool:
        """Whether points in the text must not simply be read as decimal."""
        return self.mark is None and (self._usual == "," or self._suspects_thousands) and "." in text

    def has_passed(self, text: str) -> None:
        self._has_passed_points |= self.mark is None and "." in text

    def look_at(self, columns: Sequence[Sequence[str]]) -> None:
        if not self.worth_keeping and (self._usual == "," or any("," in "".join(c) for c in columns)):
            self._look_for_mark([cell for values in columns if _holds_numbers(values) for cell in values])
        if self.mark is None and self._usual is None:
            self._require_no_thousands(columns)

    def _require_no_thousands(self, columns: Sequence[Sequence[str]]) -> None:
        if self._has_passed_points or not (cell := next(filter(None, map(_thousands_among, columns)), None)):
            return
        if not any(_marks_of(value) == ["."] and "." in value for values in columns for value in values):
            self._suspects_thousands = True
            raise Doubt(cell)

    def _look_for_mark(self, cells: list[str]) -> None:
        marks = {cell: found for cell in cells if ("," in cell or "." in cell) and (found := _marks_of(cell))}
        commas = [cell for cell in marks if "," in cell]
        if self.mark is None and marks:
            self.mark = self._choose(marks, commas)
        if commas:
            self.worth_keeping = self.mark

    def _choose(self, marks: dict[str, list[Mark]], commas: list[str]) -> Mark | None:
        needed = {found[0] for found in marks.values() if len(found) == 1}
        if "." in needed:
            return "."
        if not commas and self._usual != ",":
            return None
        mark = "," if needed else self._usual
        # Rows that have gone by were read with a decimal point.
        if mark is None or not commas or (mark == "," and self._has_passed_points):
            raise Doubt(next(iter(commas or marks)))
        return mark

    def to_plain(self, values: list[str]) -> tuple[list[str], bool]:
        """Numbers as Python spells them; and whether they had nothing but the decimal mark."""
        mark = self.mark or "."
        is_plain = not _GROUPING[mark].search("\n".join(values))
        if (is_plain and mark == ".") or not _holds_numbers(values):
            return values, is_plain
        numeral, table = _NUMERALS[mark], _TO_PLAIN[mark]
        return [value.translate(table) if numeral.fullmatch(value) else value for value in values], is_plain
