"""The golden model, one sample at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from arf_sim.model import Model
from arf_sim.model.broadcast import broadcast
from arf_sim.model.forest import process


def bound(function: Any, *arguments: Any) -> Callable[[], Any]:
    """A call of a compiled function whose types are found now: on each call, that outweighs one sample.

    It makes the call once, which must therefore be harmless.
    """
    function(*arguments)
    known = function.signatures
    types = known[0] if len(known) == 1 else tuple(map(numba.typeof, arguments))  # that takes milliseconds
    return partial(function.compile(types), *arguments)


def single_step(model: Model, codes: NDArray[np.uint32]) -> Callable[[int, int], list[int]]:
    """`Model.process` for the sample that is then in `codes`: from its label and mode to its scores."""
    g = model.geometry
    labels, modes, stamps = np.zeros(1, np.uint8), np.zeros(1, np.uint8), np.zeros(1, np.int64)
    features, scores = np.zeros((1, g.features), np.uint32), np.zeros((1, g.classes), np.uint32)
    forest = model.settings, model.state
    prepare = bound(broadcast, *forest, codes, labels, modes, features, stamps)
    vote = bound(process, *forest, np.arange(g.members), features, labels, modes, stamps, scores)
    label_cell, mode_cell, score_cells = labels.data, modes.data, scores[0].data  # quicker than the arrays

    def step(label: int, mode: int) -> list[int]:
        label_cell[0], mode_cell[0] = label, mode
        scores.fill(0)
        prepare()
        vote()
        return score_cells.tolist()

    return step
