"""Which runs each table of the reuse page needs. Each is a pair: without reuse, and with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from arf_fpga.benchmark.datasets import REAL_STREAMS, Dataset, find_real
from arf_fpga.benchmark.forest_run import ForestRun
from arf_fpga.benchmark.recurring import GENERATORS, Recurring
from arf_fpga.data.streams import STREAMS
from arf_hdl.spec import Learner
from arf_hdl.spec.presets import choose_settings

Stream = Dataset | Recurring

RECURRING = [Recurring(generator, period) for generator in GENERATORS for period in (2000, 10_000)]
# By table: the setting, and its values.
SENSITIVITY = {
    "epsilon": ("reuse_epsilon", (0.01, 0.05, 0.2, 0.6)),
    "delta": ("reuse_delta", (0.0, 0.05, 0.2, 0.6)),
    "distance": ("reuse_distance", (0.0, 0.3, 0.7, 0.9)),
}
_SENSITIVE: list[Stream] = [RECURRING[0], RECURRING[2], Dataset("led-abrupt-2"), Dataset("led-gradual-2")]
_SIMULATED_ROWS = 60_000


class Pair(NamedTuple):
    plain: ForestRun
    reusing: ForestRun


Pairs = dict[tuple[str, ...], list[Pair]]  # for each seed, by the names in front of a table's row


@dataclass
class ReusePlan:
    folder: Path | None
    seeds: int
    rows: int | None
    settings: Mapping[str, Any]

    def jobs(self, table: str) -> list[ForestRun]:
        return [run for pairs in self.pairs(table).values() for pair in pairs for run in pair]

    def pairs(self, table: str) -> Pairs:
        if table in SENSITIVITY:
            key, values = SENSITIVITY[table]
            return {
                (stream.name, str(value)): self._seeded(stream, self._few_seeds(stream), {key: value})
                for stream in _SENSITIVE
                for value in values
            }
        if table == "cycles":
            streams: list[Stream] = [*RECURRING, *(stream for stream in self._real if stream.name == "elec")]
            return {(stream.name,): self._seeded(stream, 1, {}, "rtl") for stream in streams}
        if table == "real":
            return {(stream.name,): self._seeded(stream, self.seeds, {}) for stream in self._real}
        streams = [*RECURRING] if table == "recurring" else [*map(Dataset, STREAMS)]
        return {(stream.name,): self._seeded(stream, self.seeds, {}) for stream in streams}

    @cached_property
    def _real(self) -> list[Dataset]:
        return [dataset for name in REAL_STREAMS if (dataset := find_real(name, self.folder))]

    def _few_seeds(self, stream: Stream) -> int:
        return self.seeds if isinstance(stream, Recurring) else 1

    def _seeded(
        self, stream: Stream, seeds: int, changes: Mapping[str, Any], backend: str = "model"
    ) -> list[Pair]:
        rows = self.rows if backend == "model" else min(self.rows or _SIMULATED_ROWS, _SIMULATED_ROWS)
        # Runs without reuse are then the same for all its settings, and are made once.
        off = {key: value for key, value in Learner() if key.startswith("reuse")}
        pairs = []
        for seed in range(seeds):
            settings = {**self.settings, "seed": seed, **changes, "reuse": True}
            learner, hardware = choose_settings(None, None, settings)
            both = learner.model_copy(update=off), learner
            pairs.append(Pair(*(ForestRun(stream, each, hardware, rows, backend) for each in both)))
        return pairs
