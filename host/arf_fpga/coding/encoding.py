"""From the user's values to the codes and class indexes of a specification."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_fpga.coding.numbers import NumberCoder
from arf_fpga.coding.vocabulary import UNLABELLED as UNLABELLED
from arf_fpga.coding.vocabulary import Adoptions, BadValue, Vocabulary
from arf_fpga.data.cells import Cells, Distinct, as_distinct, clean, holds_many, not_single, to_number
from arf_fpga.data.notes import logger
from arf_fpga.data.source import Source, abridge
from arf_hdl.errors import ArfError
from arf_hdl.spec import Spec


class Rows(NamedTuple):
    codes: NDArray[np.uint32]  # [row, feature]
    labels: NDArray[np.int16]  # class indexes, or UNLABELLED

    def split(self, count: int) -> tuple["Rows", "Rows"]:
        """The first `count` rows, and the rest."""
        return Rows(self.codes[:count], self.labels[:count]), Rows(self.codes[count:], self.labels[count:])


def _number(value: Any) -> float:
    number = to_number(value)
    if number is None:
        raise BadValue(f"{value!r} is not a number")
    return number


class Encoder:
    """New classes and categories take spare codes, in the order of their rows.

    With `grow`, codes are added when those run out, and the forest must then follow `spec`.
    """

    def __init__(self, spec: Spec, *, grow: bool = False) -> None:
        self.names = [feature.name for feature in spec.features]
        self._spec, self._label = spec, spec.label.name
        self._adoptions = Adoptions()
        vocabularies = {
            name: Vocabulary(column, grow, self._adoptions) for name, column in spec.categoricals.items()
        }
        self._readers: dict[str, Callable[[Any], float]] = {
            name: vocabularies.get(name, _number) for name in self.names
        }
        self._read_label = vocabularies[self._label]
        self._accounted_for = set(spec.columns)
        self._numbers = NumberCoder(spec)

    @property
    def spec(self) -> Spec:
        """With the values that have been adopted. It stays the same object until there is another."""
        if changed := self._adoptions.changed:
            self._spec = self._spec.with_columns({name: v.fields() for name, v in changed.items()})
            changed.clear()
        return self._spec

    def read(self, source: Source, limit: int | None = None) -> Iterator[Rows]:
        """The source's rows, a block at a time. Columns are matched by name.

        The rows before a bad one all come before its error.
        """
        for values, _ in self.read_values(source, limit):
            self._numbers.note_blur(values)
            yield Rows(self._numbers.code(values[:-1]), values[-1].astype(np.int16))

    def read_values(
        self, source: Source, limit: int | None = None
    ) -> Iterator[tuple[NDArray[np.float64], Callable[[int], str]]]:
        """Plain numbers and categories' codes as [column, row], the label last; and where each row is."""
        readers = self._readers | {self._label: self._read_label}
        present = set(source.columns)
        if lacking := next((name for name in readers if name not in present), None):
            raise ArfError(
                f"{source.name} lacks the specification's column {lacking!r}; {source.suggest(lacking)}"
            )
        self.note_extra(source.columns)
        source.skip([name for name in source.columns if name not in readers])
        as_text = {
            name for name, read in readers.items() if isinstance(read, Vocabulary) and read.needs_spelling
        }
        for columns, places in source.blocks(as_text, limit):
            values, problems = [], []
            for index, (name, read) in enumerate(readers.items()):
                numbers, problem = _read_column(read, columns[name])
                values.append(numbers)
                if problem:
                    problems.append((len(numbers), name, problem))
                if misfit := self._numbers.misfit(index, numbers):
                    problems.append((misfit[0], name, misfit[1]))
            good = min(problems)[0] if problems else len(places)
            if good:
                yield (
                    np.array([numbers[:good] for numbers in values], np.float64),
                    partial(_locate, source, places),
                )
            if problems:
                _, name, problem = min(problems)
                raise ArfError(f"{source.locate(places[good])}, column {name!r}: {problem}")

    def encode_row(self, cells: Sequence[Any]) -> NDArray[np.uint32]:
        """The codes, as [1, feature], of one value for each feature."""
        values = [
            _read_cell(name, read, cell)
            for (name, read), cell in zip(self._readers.items(), cells, strict=True)
        ]
        column = np.array(values, np.float64)[:, None]
        for index, feature in self._numbers.integers.items():
            if misfit := self._numbers.misfit(index, column[index]):
                raise ArfError(f"column {feature.name!r}: {misfit[1]}")
        return self._numbers.code(column)

    def read_cell(self, index: int, cell: Any) -> float:
        """A category's code, which never changes unless it is 0, or else a number that is yet to be coded."""
        name = self.names[index]
        return _read_cell(name, self._readers[name], cell)

    @contextmanager
    def without_adopting(self) -> Iterator[None]:
        """Within it, a new category is missing, and takes no spare code."""
        self._adoptions.paused = True
        try:
            yield
        finally:
            self._adoptions.paused = False

    def encode_label(self, label: Any) -> int:
        return int(_read_cell(self._label, self._read_label, label))

    def note_extra(self, names: Sequence[str]) -> None:
        """Name each column that the specification does not know, once."""
        if extra := [name for name in names if name not in self._accounted_for]:
            self._accounted_for.update(extra)
            logger.warning("not in the specification, so left out: %s", abridge(extra))


def _locate(source: Source, places: Sequence[int], row: int) -> str:
    return f"{source.locate(places[row])}, "


def _read_cell(name: str, read: Callable[[Any], float], cell: Any) -> float:
    try:
        if holds_many(type(cell)):
            raise BadValue(not_single(cell))
        return read(clean(cell))
    except BadValue as problem:
        raise ArfError(f"column {name!r}: {problem}") from None


def _read_column(read: Callable[[Any], float], cells: Cells) -> tuple[NDArray[np.float64], str | None]:
    """The values before the first bad one, and what is wrong with that."""
    if isinstance(read, Vocabulary):
        if (codes := read.look_up(cells)) is not None:
            return codes, None
    elif not isinstance(cells, Distinct):
        return cells, None
    indexes, values = as_distinct(cells)
    table = np.zeros(len(values))
    present, first_rows = np.unique(indexes, return_index=True)
    for row, index in sorted(zip(first_rows.tolist(), present.tolist(), strict=True)):
        try:
            table[index] = read(values[index])
        except BadValue as problem:
            return table[indexes[:row]], str(problem)
    return table[indexes], None
