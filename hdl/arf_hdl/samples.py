"""Batches of encoded samples and of their results, as every backend exchanges them."""

from enum import IntFlag
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_hdl.errors import ArfError


class Mode(IntFlag):
    """What the forest does with a sample. With both, it predicts first."""

    PREDICT = 1
    LEARN = 2
    RECENCY = 4  # labels are current, so a leaf's last label may stand in for its probabilities


class Samples(NamedTuple):
    codes: NDArray[np.uint32]  # [sample, feature]
    labels: NDArray[np.uint8]  # class indexes; read only with Mode.LEARN
    modes: NDArray[np.uint8]

    @property
    def predicts(self) -> NDArray[np.bool_]:
        """Which samples give a result."""
        return self.modes & Mode.PREDICT.value != 0

    def part(self, start: int, stop: int | None = None) -> "Samples":
        return Samples(self.codes[start:stop], self.labels[start:stop], self.modes[start:stop])

    def check(self, features: int) -> None:
        shapes = [array.shape for array in self]
        count = len(self.modes)
        if shapes != [(count, features), (count,), (count,)]:
            raise ArfError(
                f"each sample needs {features} codes, a label and a mode, but the shapes are {shapes}"
            )


class Results(NamedTuple):
    """One row for each sample that had Mode.PREDICT."""

    classes: NDArray[np.uint8]
    scores: NDArray[np.uint32]  # [sample, class]: the weighted sum of the trees' 8-bit probabilities
