"""The codes of a specification's numeric and integer features."""

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import to_text
from arf_fpga.data.notes import logger
from arf_hdl.spec import IntegerFeature, NumericFeature, Spec, ordered_float

_JUDGED_ROWS, _FEWEST_LEVELS = 128, 3
_CACHED_VALUES = 12_000  # coding takes a dozen passes, which are quicker over pieces that stay in the cache


class NumberCoder:
    """Takes values as [feature, row], in which the other features have their codes already."""

    def __init__(self, spec: Spec) -> None:
        self.integers = {i: f for i, f in enumerate(spec.features) if isinstance(f, IntegerFeature)}
        numeric = {i: f for i, f in enumerate(spec.features) if isinstance(f, NumericFeature)}
        self._numeric = np.array(list(numeric), np.intp)
        self._names = [feature.name for feature in numeric.values()]
        self._centers = np.array([[feature.center] for feature in numeric.values()])
        self._scales = np.array([[feature.scale] for feature in numeric.values()])
        self._blurred: set[str] = set()

    def code(self, values: NDArray[np.float64]) -> NDArray[np.uint32]:
        """As [row, feature]. It overwrites the values."""
        if len(self._numeric):
            step = _CACHED_VALUES // len(self._numeric) + 1
            for start in range(0, values.shape[1], step):
                piece = self._numeric, slice(start, start + step)
                values[piece] = ordered_float.encode(values[piece], self._centers, self._scales)
        for index, feature in self.integers.items():
            values[index] = np.nan_to_num(values[index]) % (1 << feature.bits)
        return values.T.astype(np.uint32, order="C")

    def misfit(self, index: int, numbers: NDArray[np.float64]) -> tuple[int, str] | None:
        """The first number that the feature at `index` cannot hold: its row, and the problem."""
        if (feature := self.integers.get(index)) is None:
            return None
        misfits = (numbers != np.rint(numbers.clip(feature.minimum, feature.maximum))) & ~np.isnan(numbers)
        if not misfits.any():
            return None
        row = int(misfits.argmax())
        return row, (
            f"{to_text(numbers[row])} is not an integer from {feature.minimum} to {feature.maximum}; "
            "declare a wider type, or none"
        )

    def note_blur(self, values: NDArray[np.float64]) -> None:
        """Name each feature, once, whose values have moved so far that its codes cannot tell them apart."""
        if values.shape[1] < _JUDGED_ROWS or not len(self._numeric):
            return
        ordered = np.sort(values[self._numeric, -_JUDGED_ROWS:])
        codes = ordered_float.encode(ordered, self._centers, self._scales)
        steps, levels = ((array[:, 1:] > array[:, :-1]).sum(axis=1) for array in (ordered, codes))
        for row in np.flatnonzero((steps > _JUDGED_ROWS // 4) & (levels < _FEWEST_LEVELS)):
            if (name := self._names[row]) not in self._blurred:
                self._blurred.add(name)
                logger.warning(
                    "column %r has moved to about %g, so far from its center %g that its values share a few "
                    "codes; a specification from newer rows would tell them apart",
                    *(name, np.nanmedian(ordered[row]), self._centers[row, 0]),
                )
