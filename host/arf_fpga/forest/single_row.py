"""One row at a time, without the fixed costs of a batch."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import repeat
from math import nan
from operator import getitem
from struct import Struct
from struct import error as PackingError
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from arf_fpga.backends import Backend
from arf_fpga.coding.encoding import Encoder
from arf_fpga.data.cells import clean, to_number
from arf_fpga.data.marks import Marks
from arf_fpga.data.memory import cells_of, column_name
from arf_fpga.data.notes import naming_keywords
from arf_fpga.reuse.backend import Reusing
from arf_hdl.samples import Mode, Samples
from arf_hdl.spec import MAX_CATEGORIES, Feature, IntegerFeature, NumericFeature, Spec, ordered_float
from arf_sim import single_sample
from arf_sim.model import Model

Step = Callable[[int, int], list[int]]

_LEARN = int(Mode.LEARN)
PLAIN_NUMBERS = frozenset({float, int, bool, np.float64, np.float32, np.int64, np.int32, np.uint8, np.bool_})
_code_numbers = numba.njit(cache=True, error_model="numpy")(ordered_float.arithmetic)


def single_step(backend: Backend, codes: NDArray[np.uint32]) -> Step:
    """Processes the sample that is then in `codes`: from its label and mode to its scores."""
    if type(backend) is Model:
        return single_sample.single_step(backend, codes)
    if isinstance(backend, Reusing) and type(backend.core) is Model:
        return _counted(single_sample.single_step(backend.core, codes), backend)

    def step(label: int, mode: int) -> list[int]:
        sample = Samples(codes.copy(), np.array([label], np.uint8), np.array([mode], np.uint8))
        return backend.process(sample).scores.ravel().tolist()

    return step


def _counted(step: Step, backend: Reusing) -> Step:
    def counted_step(label: int, mode: int) -> list[int]:
        scores = step(label, mode)
        if mode & _LEARN:
            backend.count_learnt()
        return scores

    return counted_step


class _KnownCodes(dict[Any, int]):
    """The codes that the encoder has given to the values of a feature that is not numeric."""

    def __init__(self, feature: Feature, marks: Marks) -> None:
        super().__init__(dict.fromkeys(marks.numbers, 0))  # the code of a missing value
        self._own = range(0)  # the integers that are their own codes
        if isinstance(feature, IntegerFeature):
            self._own = range(feature.minimum, feature.maximum + 1)

    def __missing__(self, cell: Any) -> int:
        if type(cell) is int and cell in self._own:
            return cell % len(self._own)
        if cell is not None and clean(cell) is None:  # each NaN is a key of its own
            return self[None]
        raise KeyError(cell)

    def note(self, cell: Any, code: int) -> None:
        if len(self) <= MAX_CATEGORIES and isinstance(cell, Hashable):
            self[None if clean(cell) is None else cell] = code


class RowCoder:
    """Gives `Encoder.encode_row`'s codes, and leaves to it each row that has a new or a bad value.

    The specification's marks for missing values are blanked first.
    It calls `make_room` after giving a code that is wider than `spec` has it.
    """

    def __init__(
        self,
        spec: Spec,
        encoder: Encoder,
        names_by_position: Callable[[int], Sequence[str]],
        make_room: Callable[[], Spec],
    ) -> None:
        self._encoder, self._names_by_position, self._make_room = encoder, names_by_position, make_room
        self._limits, self._marks = _code_limits(spec), Marks(spec.reading.missing)
        self.codes = np.zeros((1, len(spec.features)), np.uint32)
        self._row = self.codes[0]
        self._last: dict[Any, Any] | None = None

        numeric = {i: f for i, f in enumerate(spec.features) if isinstance(f, NumericFeature)}
        self._known = [_KnownCodes(f, self._marks) for i, f in enumerate(spec.features) if i not in numeric]
        self._places = list(numeric), [i for i in range(len(spec.features)) if i not in numeric]
        self._numeric_places, self._other_places = (np.array(places, np.intp) for places in self._places)
        self._numbers, self._others = np.zeros(len(numeric)), np.zeros(len(self._known), np.uint32)
        self._pack_numbers = partial(Struct(f"{len(numeric)}d").pack_into, self._numbers.data, 0)
        self._pack_others = partial(Struct(f"{len(self._known)}I").pack_into, self._others.data, 0)
        centers, scales = np.array(
            [[f.center for f in numeric.values()], [f.scale for f in numeric.values()]]
        )
        self._code_numbers = single_sample.bound(_code_numbers, self._numbers, centers, scales)
        self._use_keys(list(encoder.names))

    def code(self, x: Any) -> None:
        """Put the row's codes in `codes`."""
        if type(x) is not dict:
            is_plain = type(x) is np.ndarray and x.ndim == 1 and x.dtype.kind in "biuf"
            x = x.tolist() if is_plain else x
            if type(x) in (list, tuple) and self._names_by_position(len(x)) is self._encoder.names:
                self._last = None
                numbers, others = self._places
                if not self._code_familiar([*map(x.__getitem__, numbers)], map(x.__getitem__, others)):
                    self._code_anything(x)
                return
            x = cells_of(x, self._names_by_position)
        try:
            if x == self._last:  # a row is usually learnt straight after its prediction
                return
        except (TypeError, ValueError):  # a cell that is neither equal nor unequal, such as pandas' NA
            pass
        self._last = None
        if not self._usual_keys.issuperset(x):
            self._note_keys(x)
        numbers = [*map(x.get, self._numeric_keys, repeat(nan))]
        if not self._code_familiar(numbers, map(x.get, self._other_keys)):
            self._code_anything([*map(x.get, self._keys)])
        self._last = x.copy()

    def _code_familiar(self, numbers: list[Any], others: Any) -> bool:
        if not PLAIN_NUMBERS.issuperset(map(type, numbers)):
            numbers = [cell if type(cell) in PLAIN_NUMBERS else _spelt_number(cell) for cell in numbers]
        if marked := self._marks.numbers:
            numbers = [nan if number in marked else number for number in numbers]
        try:
            if self._known:
                self._pack_others(*map(getitem, self._known, others))
                self._row[self._other_places] = self._others
            if numbers:
                self._pack_numbers(*numbers)
                self._row[self._numeric_places] = self._code_numbers()
        except (KeyError, TypeError, PackingError):
            return False
        return True

    @naming_keywords()
    def _code_anything(self, cells: Sequence[Any]) -> None:
        self.codes[:] = self._encoder.encode_row([*map(self._marks.blank, cells)])
        if (self._row >= self._limits).any():
            self._limits = _code_limits(self._make_room())
        for known, place in zip(self._known, self._places[1], strict=True):
            known.note(cells[place], int(self._row[place]))

    def _note_keys(self, x: dict[Any, Any]) -> None:
        """A feature's key need not be its name: river numbers the columns of an array."""
        keys = {column_name(key): key for key in x}
        self._encoder.note_extra(list(keys))
        spelt = [keys.get(name, key) for name, key in zip(self._encoder.names, self._keys, strict=True)]
        if spelt != self._keys:
            self._use_keys(spelt)
        self._usual_keys.update(x)

    def _use_keys(self, keys: list[Any]) -> None:
        self._keys, self._usual_keys = keys, set(keys)
        self._numeric_keys, self._other_keys = ([keys[i] for i in places] for places in self._places)


def _code_limits(spec: Spec) -> NDArray[np.int64]:
    return np.array([1 << feature.bits for feature in spec.features])


def _spelt_number(cell: Any) -> float | None:
    """None unless the cell is text or None, and means a number or a missing one."""
    return to_number(clean(cell)) if cell is None or type(cell) is str else None
