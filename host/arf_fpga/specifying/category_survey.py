"""What one pass shows of a column of categories or classes."""

from collections.abc import Sequence
from decimal import Decimal
from unicodedata import normalize

from arf_fpga.data.cells import Cells, as_distinct, may_be_class, plain, to_number, to_text
from arf_fpga.data.notes import logger
from arf_fpga.data.source import Source
from arf_hdl.errors import ArfError
from arf_hdl.spec import MAX_CATEGORIES, MAX_CLASSES, BinaryFeature, Feature, NominalFeature

MANY_CATEGORIES = 32
_ROWS_A_CLASS = 10  # with fewer, a class of one row is no surprise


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
            logger.warning(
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
                logger.warning(
                    "%s: in column %r, %s is read as %s", self._source.name, self._name, text, first
                )
        return [spellings[number] for number in sorted(spellings)]

    def _note_lookalikes(self, words: Sequence[str]) -> None:
        """They may well differ, so they stay apart."""
        seen: dict[str, str] = {}
        for text in words:
            if (first := seen.setdefault(plain(text).rstrip("."), text)) != text:
                logger.warning(
                    "%s: in column %r, %a and %a count as different values",
                    *(self._source.name, self._name, first, text),
                )
                return

    def feature(self) -> Feature:
        values = tuple(self.values())
        if not values:
            raise ArfError(f"{self._source.name}: column {self._name!r} is empty; leave it out with --ignore")
        if len(values) > max(MANY_CATEGORIES, self._rows / 2) and self._name not in self._source.categories:
            logger.warning(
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
