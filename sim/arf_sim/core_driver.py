"""What every backend that runs the gateware does with its state port."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from arf_hdl.state.counters import COUNTER_BITS, Activity
from arf_hdl.state.layout import Fields, RowNumbers, StateLayout
from arf_hdl.wire import Access


class CoreDriver(ABC):
    """The state, the drift counts and the cycle counters, for any way of reading and writing regions."""

    def __init__(self, layout: StateLayout, lanes: int) -> None:
        self._layout, self._lanes = layout, lanes
        self._restart_counters()

    @abstractmethod
    def _transfer(self, accesses: Sequence[Access]) -> NDArray[np.uint32]:
        """All are reads, or all writes. Returns the words that were read, one access after another."""

    def activity(self) -> dict[Activity, float]:
        """The clocks spent on each activity, as the mean over the lanes. In the rest, they had no sample."""
        counters = self._access([Access("counters")])
        self._activity += (counters - self._activity) % 2**COUNTER_BITS
        self._uncounted = 0
        return dict(zip(Activity, (self._activity / self._lanes).tolist(), strict=True))

    def drift_counts(self) -> tuple[int, int]:
        """Warnings and drifts so far, over all members."""
        alarms = self._layout.decode("alarms", self._access([Access("alarms")]))
        return int(alarms["warnings"].sum()), int(alarms["drifts"].sum())

    def read_state(self) -> NDArray[np.uint32]:
        return self._access([Access(region) for region in self._layout.regions])

    def write_state(self, image: NDArray[np.uint32]) -> None:
        self._layout.check(image)
        self._replace_state([Access(*part) for part in self._layout.split(image).items()])

    def read_rows(self, wanted: Mapping[str, RowNumbers]) -> dict[str, Fields]:
        words = self._exchange_rows([Access(region, rows=rows) for region, rows in wanted.items()])
        ends = np.cumsum([len(rows) * self._layout[region].words for region, rows in wanted.items()])
        parts = zip(wanted, np.split(words, ends[:-1]), strict=True)
        return {region: self._layout.decode(region, part) for region, part in parts}

    def write_rows(self, changes: Mapping[str, tuple[RowNumbers, Fields]]) -> None:
        """A field that is left out becomes zero."""
        self._exchange_rows(
            [
                Access(region, self._layout.encode(region, fields, len(rows)), rows)
                for region, (rows, fields) in changes.items()
            ]
        )

    def _access(self, accesses: Sequence[Access]) -> NDArray[np.uint32]:
        return self._transfer(accesses)

    def _replace_state(self, accesses: Sequence[Access]) -> None:
        self._transfer(accesses)

    def _exchange_rows(self, accesses: Sequence[Access]) -> NDArray[np.uint32]:
        """Part of a run, so a backend that counts its clocks counts these."""
        return self._access(accesses)

    def _pieces(self, accesses: Sequence[Access], most_words: int) -> Iterator[Access]:
        """Of whole rows, to be packed one by one: a word's request takes many times its memory on the way."""
        for name, words, rows in accesses:
            region = self._layout[name]
            rows = np.arange(region.members * region.rows) if rows is None else rows
            step = max(most_words // max(region.words, 1), 1)
            for start in range(0, len(rows) or 1, step):
                part = None if words is None else words[start * region.words :][: step * region.words]
                yield Access(name, part, rows[start : start + step])

    def _restart_counters(self) -> None:
        self._activity, self._uncounted = np.zeros(len(Activity), np.int64), 0

    def _note_work(self, clocks: int) -> None:
        """The lanes have worked for at most `clocks` more."""
        self._uncounted += clocks * self._lanes
        if self._uncounted > 2 ** (COUNTER_BITS - 2):
            self.activity()  # before a counter can wrap twice
