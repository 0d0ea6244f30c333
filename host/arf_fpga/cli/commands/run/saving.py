"""When a run writes its checkpoint."""

from collections.abc import Callable
from pathlib import Path
from time import monotonic

from arf_fpga.checkpoint import Checkpoint

_LEAST_SECONDS = 60
_WORK_FOR_A_SAVE = 20  # reading a large state from a simulator or over a UART can take minutes


class Saver:
    """Saves at each multiple of `every` rows, or else each minute unless that would cost 5% of the time."""

    def __init__(
        self,
        path: Path,
        take: Callable[[], Checkpoint],
        every: int | None = None,
        clock: Callable[[], float] = monotonic,
    ) -> None:
        self.path, self._take, self._every, self._clock = path, take, every, clock
        self.saved_rows: int | None = None
        self._due_at = clock() + _LEAST_SECONDS

    def save_if_due(self, rows: int) -> None:
        if rows % self._every == 0 if self._every else self._clock() >= self._due_at:
            self.save(rows)

    def save(self, rows: int) -> None:
        if rows == self.saved_rows:
            return
        start = self._clock()
        self._take().save(self.path)
        self.saved_rows, end = rows, self._clock()
        self._due_at = end + max(_LEAST_SECONDS, _WORK_FOR_A_SAVE * (end - start))
