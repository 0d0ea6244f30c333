"""What one pass over a column shows, and the feature that follows from it."""

import re
from collections.abc import Sequence
from decimal import Decimal
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import Cells, Distinct, as_distinct, may_be_class, plain, to_number, to_text
from arf_fpga.data.notes import log
from arf_fpga.data.source import Source
from arf_fpga.specifying.scaling import Scaling
from arf_hdl.errors import ArfError
from arf_hdl.spec import MAX_CATEGORIES, MAX_CLASSES, BinaryFeature, Feature, NominalFeature, NumericFeature

_MANY_CATEGORIES = 32
_ROWS_A_CLASS = 10  # with fewer, a class of one row is no surprise
# A number with a decimal comma, separators, a currency or a percent sign; but no date like 31.01.24.
_FORMATTED_NUMBER = re.compile(
    r"(?!\d\d\.\d\d\.\d\d$)"
    r"[-+\u2212($€£¥' ]*\d+([.,'\s\u2019]\d{2,3})*([.,]\d+)?([eE][-+]?\d+)?[-\s%$€£¥)]*"
)
_MEASURE = re.compile(r"[-+\u2212]?\d+[.,]\d+ ?[^\d\s]{1,5}|[-+\u2212]?\d+ [^\d\s]{1,5}")


def is_formatted_number(text: str) -> bool:
    """Also with a unit, as in 12.5 kg."""
    return bool(_FORMATTED_NUMBER.fullmatch(text) or _MEASURE.fullmatch(text))


class CategorySurvey:
    """The values of a column that is known to be nominal, or the label."""

    def __init__(self, source: Source, name: str, *, is_label: bool = False) -> None:
        self._source, self._name, self._is_label = source, name, is_label
        self._texts: dict[str, None] = {}  # in the order of their first appearance
        self._rows = 0
        self._has_missing = False
        self._newcomer: tuple[int, str] | None = None  # the last row, if no other has its value

    def add(self, cells: Cells, places: Sequence[int]) -> None:
        indexes, values = as_distinct(cells)
        last = values[indexes[-1]]
        is_new = last is not None and to_text(last) not in self._texts and indexes[-1] not in indexes[:-1]
        self._newcomer = (places[-1], to_text(last)) if is_new else None
        self._rows += len(places)
        self._has_missing |= None in values
        self._texts |= dict.fromkeys(to_text(value) for value in values if value is not None)
        if self._is_label:
            # Twice the limit leaves room for spellings such as 1 and 1.0, which are merged at the end.
            if len(self._texts) > 2 * MAX_CLASSES:
                raise too_many_classes(self._source, self._name)
        elif len(self._texts) > MAX_CATEGORIES:
            raise ArfError(
                f"{self._source.name}: column {self._name!r} has more than {MAX_CATEGORIES:,} categories; "
                "leave it out with --ignore"
            )

    def classes(self, *, nominal: bool) -> list[str]:
        """The label's values. With `nominal`, the user has said that a doubtful mark is a class."""
        classes = self.values()
        if self._name in self._source.categories:
            return classes
        if doubtful := [text for text in self._texts if may_be_class(text) and text not in classes]:
            if not nominal:
                raise ArfError(
                    f"{self._source.name}: the label {doubtful[0]!r} could be a class or mean unlabelled; "
                    f"name {self._name!r} with --nominal to keep it, or leave such cells blank"
                )
            classes += sorted(doubtful)
        if self._newcomer and self._newcomer[1] in classes and self._rows > _ROWS_A_CLASS * len(classes):
            log.warning(
                "%s: only this last row has the class %r; if it is a footer or cut short, remove it",
                *(self._source.locate(self._newcomer[0]), self._newcomer[1]),
            )
        return classes

    def values(self) -> list[str]:
        """In the declared order, or else sorted."""
        if self._name in self._source.categories:
            return list(self._source.categories[self._name])
        numbers = {text: to_number(text) for text in self._texts}
        present = [text for text, number in numbers.items() if number == number]
        if None in numbers.values() or not present:
            # An accent may be a character of its own. The first spelling stands for both.
            words = list({normalize("NFC", text): text for text in reversed(self._texts)}.values())[::-1]
            self._note_lookalikes(words)
            return sorted(words)
        self._has_missing |= len(present) < len(numbers)
        spellings: dict[Decimal, str] = {}
        for text in present:
            if (first := spellings.setdefault(Decimal(text), text)) != text:
                log.warning("%s: in column %r, %s is read as %s", self._source.name, self._name, text, first)
        return [spellings[number] for number in sorted(spellings)]

    def _note_lookalikes(self, words: Sequence[str]) -> None:
        """They may well differ, so they stay apart."""
        seen: dict[str, str] = {}
        for text in words:
            if (first := seen.setdefault(plain(text).rstrip("."), text)) != text:
                log.warning(
                    "%s: in column %r, %a and %a count as different values",
                    *(self._source.name, self._name, first, text),
                )
                return

    def feature(self) -> Feature:
        values = tuple(self.values())
        if not values:
            raise ArfError(f"{self._source.name}: column {self._name!r} is empty; leave it out with --ignore")
        if len(values) > max(_MANY_CATEGORIES, self._rows / 2) and self._name not in self._source.categories:
            log.warning(
                "%s: column %r has %d categories in %d rows; if it is an id or a date, use --ignore",
                *(self._source.name, self._name, len(values), self._rows),
            )
        kind = BinaryFeature if len(values) == 2 and not self._has_missing else NominalFeature
        return kind(name=self._name, values=values)


def too_many_classes(source: Source, label: str) -> ArfError:
    return ArfError(
        f"{source.name}: the label {label!r} has more than {MAX_CLASSES} classes; "
        "choose the column to predict with --label"
    )


class OpenSurvey:
    """A column of unknown kind. It is numeric unless words turn up."""

    def __init__(self, source: Source, name: str, *, is_head: bool = False) -> None:
        self._source, self._name = source, name
        self._is_head = is_head  # then two numbers may be the first of many
        self._categories = CategorySurvey(source, name)  # of the blocks that had no numbers
        self._scaling = Scaling()
        self._few_numbers: set[float] = set()  # stops growing past two
        self._has_missing = False
        self._numbers = self._formatted_numbers = self._words = 0
        self._first_word: tuple[int, str] | None = None
        self._skipped_categories = False

    def add(self, cells: Cells, places: Sequence[int]) -> None:
        numbers = self._take_words(cells, places) if isinstance(cells, Distinct) else cells
        missing = np.isnan(numbers)
        present = numbers[~missing] if missing.any() else numbers
        self._has_missing |= len(present) < len(numbers)
        if not len(present):
            self._categories.add(cells, places)
            return
        self._skipped_categories = True
        self._numbers += len(present)
        if len(self._few_numbers) <= 2:
            lowest, highest = present.min(), present.max()
            between = present[(lowest < present) & (present < highest)]
            self._few_numbers.update(map(float, [lowest, highest, *between[:1]]))
        self._scaling.add(present)

    def _take_words(self, cells: Distinct, places: Sequence[int]) -> NDArray[np.float64]:
        numbers = [to_number(value) for value in cells.values]
        words = {
            index: to_text(cells.values[index]) for index, number in enumerate(numbers) if number is None
        }
        if words:
            counts = np.bincount(cells.indexes)
            # A few measures, such as 10 mg and 20 mg, serve as categories.
            is_number = is_formatted_number if len(words) > _MANY_CATEGORIES else _FORMATTED_NUMBER.fullmatch
            formatted = [index for index, word in words.items() if is_number(word)]
            self._words += int(counts[list(words)].sum())
            self._formatted_numbers += int(counts[formatted].sum())
            if self._first_word is None:
                index, word = next(iter(words.items()))
                self._first_word = places[int(np.argmax(cells.indexes == index))], word
        return np.array(numbers, np.float64)[cells.indexes]

    def feature(self) -> Feature | None:
        """None if the column is nominal but has numbers among its values, whose spellings were not kept."""
        if self._first_word is None:
            return (None if self._is_head else self._two_valued()) or self._numeric()
        if self._numbers + self._formatted_numbers > self._words - self._formatted_numbers:
            place, word = self._first_word
            raise ArfError(
                f"{self._source.locate(place)}: column {self._name!r} holds mostly numbers, but {word!r} "
                "is not a plain one like -1234.5\n"
                "Correct it, name it with --missing, or name the column with --nominal or --ignore."
            )
        return None if self._skipped_categories else self._categories.feature()

    def _two_valued(self) -> Feature | None:
        # Two fractions are more likely a short sample of a measurement than a flag.
        if len(self._few_numbers) != 2 or not all(number.is_integer() for number in self._few_numbers):
            return None
        kind = NominalFeature if self._has_missing else BinaryFeature
        return kind(
            name=self._name, values=tuple(to_text(number + 0.0) for number in sorted(self._few_numbers))
        )

    def _numeric(self) -> NumericFeature:
        coding = self._scaling.center_and_scale()
        if coding is None:
            log.warning("%s: column %r has no values; --ignore leaves it out", self._source.name, self._name)
            return NumericFeature(name=self._name)
        return NumericFeature(name=self._name, center=coding[0], scale=coding[1])
