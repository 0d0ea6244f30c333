"""Columns of a file that should not be features: ids, dates, and the label in another spelling."""

import re
from collections import Counter
from typing import Any

import numpy as np

from arf_fpga.data.cells import Cells, Distinct, as_distinct, to_number, to_text
from arf_fpga.data.source import default_name
from arf_fpga.specifying.open_survey import is_formatted_number
from arf_hdl.spec import MAX_CATEGORIES

_TELLING_VALUES = 50
_NAMED_ID_ROWS, _UNNAMED_ID_ROWS = 10, 50  # fewer may all differ by chance
_EARLIEST_SERIAL = 20_000  # 1954, as spreadsheets count days; seconds since 1970 are more
_ROWS_A_CLASS = 10  # fewer may agree with a column by chance

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid)|index|row([ _]?(number|num|no))?|unnamed: 0(\.\d+)?)|.*[a-z]I[Dd]"
)
_DATE_NAME = re.compile(r"(.*[\W_])?(date|datetime|timestamp)", re.IGNORECASE)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ]\d\d(\d\d)?|{_MONTH} \d\d?,? \d{{4}})"
)
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[-+]\d\d(:?\d\d)?)?"
_DATE = re.compile(rf"{_DAY}(,?[ t]{_TIME})?", re.IGNORECASE)


class Screen:
    """Whether a column only numbers or dates the rows. No later row repeats such a value."""

    def __init__(self, name: str, *, is_unnamed_first: bool) -> None:
        self._name, self._is_unnamed_first = name, is_unnamed_first
        self.is_settled = False
        self._is_date = self._is_index = False
        self._values: set[Any] = set()  # while all differ
        self._fewest = 0  # of them, for an id; 0 until the first have been seen

    @property
    def verdict(self) -> str | None:
        if self._is_date:
            return "a date"
        return "an id" if self._is_index or 0 < self._fewest <= len(self._values) else None

    def add(self, cells: Cells) -> None:
        present = _present(cells)
        if present and not self._fewest:
            values = present[:_TELLING_VALUES]
            numbers = [number for value in values if (number := to_number(value)) is not None]
            self._is_date = self._are_dates(values, numbers)
            self._is_index = self._is_unnamed_first and _could_number_rows(values)
            self._fewest = self._rows_for_an_id(values, numbers)
        known = len(self._values)
        self._values.update(present if self._fewest else ())
        if present and len(self._values) < known + len(present):
            self._values.clear()
            self.is_settled = True
        self.is_settled |= self._is_date or self._is_index or len(self._values) > MAX_CATEGORIES

    def _are_dates(self, values: list[Any], numbers: list[float]) -> bool:
        if len(numbers) == len(values):
            return bool(_DATE_NAME.fullmatch(self._name)) and min(numbers) >= _EARLIEST_SERIAL
        return all(_DATE.fullmatch(to_text(value)) for value in values if to_number(value) is None)

    def _rows_for_an_id(self, values: list[Any], numbers: list[float]) -> int:
        is_named = bool(_ID_NAME.fullmatch(self._name))
        if not numbers:
            is_text = not any(is_formatted_number(to_text(value)) for value in values)
            return _NAMED_ID_ROWS if is_named else _UNNAMED_ID_ROWS * is_text
        counts_rows = self._name == default_name(0) and numbers[0] in (0, 1) and all(np.diff(numbers) == 1)
        return _NAMED_ID_ROWS * ((is_named or counts_rows) and all(number.is_integer() for number in numbers))


def _could_number_rows(values: list[Any]) -> bool:
    """As pandas and R do. Shuffled or resampled, they still tell where a row stood in a sorted table."""
    numbers = set(map(to_number, values))
    return len(numbers) >= _NAMED_ID_ROWS and all(n is not None and n.is_integer() for n in numbers)


def _present(cells: Cells) -> list[Any]:
    """In the order of their rows."""
    if not isinstance(cells, Distinct):
        return cells[~np.isnan(cells)].tolist()
    is_present = np.array([(number := to_number(value)) == number for value in cells.values])
    return [cells.values[index] for index in cells.indexes[is_present[cells.indexes]].tolist()]


def _count_values(cells: Cells) -> int:
    return len(cells.values if isinstance(cells, Distinct) else np.unique(cells))


class LabelCopies:
    """The columns whose values and the classes go one to one in every row."""

    def __init__(self, names: list[str]) -> None:
        self._pairs: dict[str, set[tuple[Any, Any]]] = {name: set() for name in names}
        self._rows: Counter[Any] = Counter()  # of each class

    @property
    def names(self) -> list[str]:
        common = [label for label, rows in self._rows.items() if label is not None and rows >= _ROWS_A_CLASS]
        return list(self._pairs) if len(common) > 1 else []

    def add(self, columns: dict[str, Cells], labels: Cells) -> None:
        indexes, classes = as_distinct(labels)
        self._rows.update(dict(zip(classes, np.bincount(indexes).tolist(), strict=False)))
        for name, pairs in list(self._pairs.items()):
            if name in columns and _count_values(columns[name]) <= 2 * len(classes):
                cells = as_distinct(columns[name])
                found = np.unique(cells.indexes * len(classes) + indexes).tolist()
                new = ((cells.values[pair // len(classes)], classes[pair % len(classes)]) for pair in found)
                pairs.update(pair for pair in new if pair[1] is not None)
                if all(len({pair[side] for pair in pairs}) == len(pairs) for side in (0, 1)):
                    continue
            del self._pairs[name]
