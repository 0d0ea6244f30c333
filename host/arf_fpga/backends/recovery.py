"""A board's forest that outlives a reset of the board."""

import logging
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from arf_fpga.backends import Backend
from arf_hdl.errors import ArfError, BoardReset
from arf_hdl.samples import Results, Samples

logger = logging.getLogger(__name__)

T = TypeVar("T")

_MOST_RECOVERIES = 3  # for one call
_MOST_JOURNAL_BYTES = 2**26


class Recovering:
    """Keeps the state that was last read or written, and the samples since, and replays them after a reset.

    The forest is deterministic, so the board ends up where it was, and the caller has nothing to undo.
    """

    def __init__(self, board: Backend) -> None:
        self._board = board
        self.step_rows = getattr(board, "step_rows", None)
        self.pool_figures = getattr(board, "pool_figures", dict)
        self._remember(None)

    def process(self, samples: Samples) -> Results:
        if self._journal_bytes > _MOST_JOURNAL_BYTES:
            self.read_state()
        results = self._surviving(lambda: self._board.process(samples))
        self._journal.append(samples)
        self._journal_bytes += sum(array.nbytes for array in samples)
        return results

    def drift_counts(self) -> tuple[int, int]:
        return self._surviving(self._board.drift_counts)

    def read_state(self) -> NDArray[np.uint32]:
        self._remember(words := self._surviving(self._board.read_state))
        return words

    def write_state(self, words: NDArray[np.uint32]) -> None:
        self._surviving(lambda: self._board.write_state(words))
        self._remember(words)

    def _remember(self, state: NDArray[np.uint32] | None) -> None:
        """None stands for a fresh forest, which is what a reset leaves."""
        self._state = state
        self._journal: list[Samples] = []
        self._journal_bytes = 0

    def _surviving(self, call: Callable[[], T]) -> T:
        for attempt in range(_MOST_RECOVERIES + 1):
            try:
                if attempt:
                    self._replay()
                return call()
            except BoardReset:
                continue
        raise ArfError(f"the board was reset {_MOST_RECOVERIES + 1} times running; check its power and cable")

    def _replay(self) -> None:
        logger.warning(
            "The board was reset: restoring %s, and replaying the %s samples since.",
            "a fresh forest" if self._state is None else "its last checkpoint",
            f"{sum(len(samples.modes) for samples in self._journal):,}",
        )
        if self._state is not None:
            self._board.write_state(self._state)
        for samples in self._journal:
            self._board.process(samples)
