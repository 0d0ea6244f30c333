"""From the user's values to the codes and class indexes of a specification."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import (
    Cells,
    Distinct,
    as_distinct,
    clean,
    holds_many,
    may_be_class,
    not_single,
    to_number,
    to_text,
    to_truth,
)
from arf_fpga.data.source import Source, abridge
from arf_hdl.errors import ArfError
from arf_hdl.spec import (
    BinaryFeature,
    Feature,
    IntegerFeature,
    NominalFeature,
    NumericFeature,
    Spec,
    ordered_float,
)

log = logging.getLogger(__name__)

UNLABELLED = -1


class Rows(NamedTuple):
    codes: NDArray[np.uint32]  # [row, feature]
    labels: NDArray[np.int16]  # class indexes, or UNLABELLED

    def split(self, count: int) -> tuple["Rows", "Rows"]:
        """The first `count` rows, and the rest."""
        return Rows(self.codes[:count], self.labels[:count]), Rows(self.codes[count:], self.labels[count:])


class _BadValue(Exception):
    """What is wrong with a value; whoever catches it knows where the value is."""


def _number(value: Any) -> float:
    number = to_number(value)
    if number is None:
        raise _BadValue(f"{value!r} is not a number")
    return number


class _Categories:
    """Finds a value among categories: by its spelling, or else by its meaning, so that 1.0 is 1.

    An unknown value is an error that ends in `refusal`; without one it is missing.
    """

    def __init__(
        self, name: str, values: Sequence[str], *, first: int, missing: int, refusal: str | None
    ) -> None:
        self._name, self._values, self._missing, self._refusal = name, values, missing, refusal
        self._by_text = {text: code for code, text in enumerate(values, first)}
        truths = {to_truth(text): code for text, code in self._by_text.items()}
        self._by_truth = {truth: code for truth, code in truths.items() if truth is not None}
        numbers = {to_number(text): code for text, code in self._by_text.items()}
        self._by_number = {
            number: code for number, code in numbers.items() if number is not None and number == number
        }
        self.needs_spelling = len(self._by_number) < len(values)
        self._has_noted = False

    def __call__(self, value: Any) -> int:
        if value is None:
            return self._missing
        if (code := self._by_text.get(to_text(value))) is not None:
            return code
        if (truth := to_truth(value)) in self._by_truth:
            return self._by_truth[truth]
        number = to_number(value) if truth is None else float(truth)
        if number in self._by_number:
            return self._by_number[number]
        is_mark, is_label = number != number, self._missing == UNLABELLED
        if is_mark and not is_label:
            return self._missing
        problem = f"{to_text(value)!r} is not among {abridge(self._values)}"
        if self._refusal and (not is_mark or may_be_class(value)):
            raise _BadValue(f"{problem}; {self._refusal}")
        if not self._has_noted:
            self._has_noted = True
            log.warning("column %r: %s; it and any like it are read as missing", self._name, problem)
        return self._missing


def _reader(feature: Feature) -> Callable[[Any], float]:
    """From a value to a category's code, or to a number that is still to be coded."""
    if isinstance(feature, BinaryFeature):
        refusal = "make it nominal in the specification"
        return _Categories(feature.name, feature.values, first=0, missing=0, refusal=refusal)
    if isinstance(feature, NominalFeature):
        return _Categories(feature.name, feature.values, first=1, missing=0, refusal=None)
    return _number


class Encoder:
    def __init__(self, spec: Spec) -> None:
        self.names = [feature.name for feature in spec.features]
        self._label = spec.label.name
        self._readers = {feature.name: _reader(feature) for feature in spec.features}
        self._read_label = _Categories(
            spec.label.name,
            spec.label.classes,
            first=0,
            missing=UNLABELLED,
            refusal="add it to the specification's label.classes, for a fresh forest",
        )
        self._accounted_for = set(spec.columns)

        numeric = {i: f for i, f in enumerate(spec.features) if isinstance(f, NumericFeature)}
        self._numeric = np.array(list(numeric), np.intp)
        self._centers = np.array([[feature.center] for feature in numeric.values()])
        self._scales = np.array([[feature.scale] for feature in numeric.values()])
        self._integers = {i: f for i, f in enumerate(spec.features) if isinstance(f, IntegerFeature)}

    def read(self, source: Source, limit: int | None = None) -> Iterator[Rows]:
        """The source's rows, a block at a time. Columns are matched by name."""
        for values, locate in self.read_values(source, limit):
            yield Rows(self._code(values[:-1], locate), values[-1].astype(np.int16))

    def read_values(
        self, source: Source, limit: int | None = None
    ) -> Iterator[tuple[NDArray[np.float64], Callable[[int], str]]]:
        """Plain numbers and categories' codes as [column, row], the label last; and where each row is."""
        readers = self._readers | {self._label: self._read_label}
        for name in readers:
            if name not in source.columns:
                raise ArfError(
                    f"{source.name} lacks the specification's column {name!r}; {source.suggest(name)}"
                )
        self.note_extra(source.columns)
        as_text = {
            name for name, read in readers.items() if isinstance(read, _Categories) and read.needs_spelling
        }
        for columns, places in source.blocks(as_text, limit):
            locate = partial(_locate, source, places)
            values = np.array(
                [_read_column(name, read, columns[name], locate) for name, read in readers.items()],
                np.float64,
            )
            yield values, locate

    def encode_row(self, cells: Sequence[Any]) -> NDArray[np.uint32]:
        """The codes, as [1, feature], of one value for each feature."""
        values = [
            _read_cell(name, read, cell)
            for (name, read), cell in zip(self._readers.items(), cells, strict=True)
        ]
        return self._code(np.array(values, np.float64)[:, None], lambda row: "")

    def encode_label(self, label: Any) -> int:
        return int(_read_cell(self._label, self._read_label, label))

    def note_extra(self, names: Sequence[str]) -> None:
        """Name each column that the specification does not know, once."""
        if extra := [name for name in names if name not in self._accounted_for]:
            self._accounted_for.update(extra)
            log.warning("not in the specification, so left out: %s", abridge(extra))

    def _code(self, values: NDArray[np.float64], locate: Callable[[int], str]) -> NDArray[np.uint32]:
        """From the readers' values, as [feature, row], which it overwrites."""
        if len(self._numeric):
            values[self._numeric] = ordered_float.encode(values[self._numeric], self._centers, self._scales)
        for index, feature in self._integers.items():
            numbers = np.where(np.isnan(values[index]), 0, values[index])
            misfits = numbers != np.rint(numbers.clip(feature.minimum, feature.maximum))
            if misfits.any():
                row = int(misfits.argmax())
                raise ArfError(
                    f"{locate(row)}column {feature.name!r}: {to_text(numbers[row])} is not an integer from "
                    f"{feature.minimum} to {feature.maximum}; declare a wider type, or none"
                )
            values[index] = numbers % (1 << feature.bits)
        return values.T.astype(np.uint32, order="C")


def _locate(source: Source, places: Sequence[int], row: int) -> str:
    return f"{source.locate(places[row])}, "


def _read_cell(name: str, read: Callable[[Any], float], cell: Any) -> float:
    try:
        if holds_many(type(cell)):
            raise _BadValue(not_single(cell))
        return read(clean(cell))
    except _BadValue as problem:
        raise ArfError(f"column {name!r}: {problem}") from None


def _read_column(
    name: str, read: Callable[[Any], float], cells: Cells, locate: Callable[[int], str]
) -> NDArray[np.float64]:
    if read is _number and not isinstance(cells, Distinct):
        return cells
    indexes, values = as_distinct(cells)
    table = np.zeros(len(values))
    problems = {}
    for index, value in enumerate(values):
        try:
            table[index] = read(value)
        except _BadValue as problem:
            problems[index] = str(problem)
    if problems and (bad := np.isin(indexes, list(problems))).any():
        row = int(bad.argmax())
        raise ArfError(f"{locate(row)}column {name!r}: {problems[indexes[row]]}")
    return table[indexes]
