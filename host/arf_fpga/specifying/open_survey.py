"""What one pass shows of a column of unknown kind, and the feature that follows from it."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import Cells, Distinct, to_number, to_text
from arf_fpga.data.notes import logger
from arf_fpga.data.source import Source
from arf_fpga.specifying.category_survey import MANY_CATEGORIES, CategorySurvey
from arf_fpga.specifying.scaling import Scaling
from arf_hdl.errors import ArfError
from arf_hdl.spec import BinaryFeature, Feature, NominalFeature, NumericFeature

# A number with a decimal comma, separators, a currency or a percent sign; but no date like 31.01.24.
_FORMATTED_NUMBER = re.compile(
    r"(?!\d\d\.\d\d\.\d\d$)"
    r"[-+\u2212($€£¥' ]*\d+([.,'\s\u2019]\d{2,3})*([.,]\d+)?([eE][-+]?\d+)?[-\s%$€£¥)]*"
)
_MEASURE = re.compile(r"[-+\u2212]?\d+[.,]\d+ ?[^\d\s]{1,5}|[-+\u2212]?\d+ [^\d\s]{1,5}")


def is_formatted_number(text: str) -> bool:
    """Also with a unit, as in 12.5 kg."""
    return bool(_FORMATTED_NUMBER.fullmatch(text) or _MEASURE.fullmatch(text))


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
            is_number = is_formatted_number if len(words) > MANY_CATEGORIES else _FORMATTED_NUMBER.fullmatch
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
            logger.warning(
                "%s: column %r has no values; --ignore leaves it out", self._source.name, self._name
            )
            return NumericFeature(name=self._name)
        return NumericFeature(name=self._name, center=coding[0], scale=coding[1])
