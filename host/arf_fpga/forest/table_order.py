"""How a table, which has no order, becomes the stream that a forest learns from."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from arf_fpga.coding.encoding import UNLABELLED, Rows
from arf_hdl.errors import ArfError

# A leaf splits only after some dozens of samples, so a tree needs this many to reach its size.
_ENOUGH_SAMPLES = 100_000
_MOST_PASSES = 100
_STEP_SAMPLES = 1 << 16


def shuffled_passes(rows: Rows, passes: int | None, seed: int) -> Iterator[Rows]:
    """The labelled rows, in a new order for each pass. In their own, a sorted table would look like drift."""
    labelled = np.flatnonzero(rows.labels != UNLABELLED)
    if not len(labelled):
        raise ArfError("y has no labels: every value is missing")
    if passes is None:
        passes = min(-(-_ENOUGH_SAMPLES // len(labelled)), _MOST_PASSES)
    elif not isinstance(passes, int | np.integer) or passes < 1:
        raise ArfError(f"passes must be a whole number from 1 up, or None, not {passes!r}")
    steps = _steps(labelled, passes, np.random.default_rng(seed))
    return (Rows(rows.codes[step], rows.labels[step]) for step in steps)


def _steps(rows: NDArray[np.intp], passes: int, random: np.random.Generator) -> Iterator[NDArray[np.intp]]:
    together = max(_STEP_SAMPLES // len(rows), 1)
    for done in range(0, passes, together):
        order = np.concatenate([random.permutation(rows) for _ in range(min(together, passes - done))])
        yield from np.split(order, range(_STEP_SAMPLES, len(order), _STEP_SAMPLES))
