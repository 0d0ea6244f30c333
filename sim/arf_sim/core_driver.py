"""What every backend that runs the gateware does with its state port."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arf_hdl.counters import COUNTER_BITS, Activity
from arf_hdl.state_layout import StateLayout


class CoreDriver(ABC):
    """The state, the drift counts and the cycle counters, for any way of reading and writing regions."""

    def __init__(self, layout: StateLayout, lanes: int) -> None:
        self._layout, self._lanes = layout, lanes
        self._restart_counters()

    @abstractmethod
    def _read(self, regions: Sequence[str]) -> NDArray[np.uint32]:
        """Their words, one region after another."""

    @abstractmethod
    def _write(self, regions: dict[str, NDArray[np.uint32]]) -> None: ...

    def activity(self) -> dict[Activity, float]:
        """The clocks spent on each activity, as the mean over the lanes. In the rest, they had no sample."""
        counters = self._read(["counters"])
        self._activity += (counters - self._activity) % 2**COUNTER_BITS
        self._uncounted = 0
        return dict(zip(Activity, (self._activity / self._lanes).tolist(), strict=True))

    def drift_counts(self) -> tuple[int, int]:
        """Warnings and drifts so far, over all members."""
        alarms = self._layout.decode("alarms", self._read(["alarms"]))
        return int(alarms["warnings"].sum()), int(alarms["drifts"].sum())

    def read_state(self) -> NDArray[np.uint32]:
        return self._read(list(self._layout.regions))

    def write_state(self, image: NDArray[np.uint32]) -> None:
        self._layout.check(image)
        self._write(self._layout.split(image))

    def _restart_counters(self) -> None:
        self._activity, self._uncounted = np.zeros(len(Activity), np.int64), 0

    def _note_work(self, clocks: int) -> None:
        """The lanes have worked for at most `clocks` more."""
        self._uncounted += clocks * self._lanes
        if self._uncounted > 2 ** (COUNTER_BITS - 2):
            self.activity()  # before a counter can wrap twice
