"""Tells the user when the budget of clocks keeps trees from coming back."""

import logging

from arf_hdl.spec import Learner

logger = logging.getLogger(__name__)

_ROUND_TRIP = 2  # the forest's words go to the pool, and about as many come back
_FEWEST_CHANGES = 3


class Starvation:
    """Warns once, when at most changes so far the credit could not pay for swapping the forest.

    It decides nothing, so it is no part of the state.
    """

    def __init__(self, learner: Learner) -> None:
        self._budget = learner.reuse_clocks
        self._changes = self._starved = 0
        self._has_warned = False

    def note_change(self, clocks: float, forest_words: int) -> None:
        self._changes += 1
        self._starved += clocks <= _ROUND_TRIP * forest_words
        if not self._has_warned and self._starved >= max(_FEWEST_CHANGES, self._changes / 2):
            self._has_warned = True
            logger.warning(
                "Reuse cannot move this forest's trees within reuse_clocks = %g, and gains little. "
                "Raise that tenfold or more: it spends only the clocks that it needs.",
                self._budget,
            )
