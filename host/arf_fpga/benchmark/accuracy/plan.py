"""Which runs each table needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from arf_fpga.benchmark.accuracy import peers
from arf_fpga.benchmark.datasets import REAL_STREAMS, Dataset, find_real
from arf_fpga.benchmark.forest_run import ForestRun
from arf_fpga.benchmark.jobs import Job
from arf_fpga.benchmark.published import TABLE_III, settings_for
from arf_fpga.data.streams import ROWS, STREAMS
from arf_hdl.spec.presets import choose_settings

LATE = 100  # rows between a row and its label


class PaperRuns(NamedTuple):
    seeds: list[ForestRun]
    cycles: ForestRun | None


class RealRuns(NamedTuple):
    """None where the peer is missing."""

    ours: Job
    river: Job | None
    moa: Job | None
    ours_without_recency: Job
    ours_late: Job
    moa_late: Job | None


@dataclass
class Plan:
    folder: Path | None
    moa_jar: Path | None
    seeds: int
    rows: int | None
    cycle_rows: int
    settings: Mapping[str, Any]  # laid over each table's own
    _found: dict[str, Dataset | None] = field(default_factory=dict)

    def jobs(self, table: str) -> list[Job]:
        jobs: list[Job | None] = []
        if table == "speed":
            jobs += [job for runs in self.real_runs.values() for job in (runs.ours, runs.river, runs.moa)]
        elif table == "real":
            jobs += [job for runs in self.real_runs.values() for job in runs]
        else:
            # Each simulation sits among its stream's seeds, so that workers seldom wait for the same build.
            jobs += [job for runs in self.paper_runs(table).values() for job in (runs.cycles, *runs.seeds)]
        return [job for job in jobs if job]

    def paper_runs(self, preset: str) -> dict[str, PaperRuns]:
        runs = {}
        for name in TABLE_III:
            synthetic = name in STREAMS
            if dataset := Dataset(name) if synthetic else self._real(name):
                dataset = dataset._replace(binary=preset == "ridder" or not synthetic)
                seeds = [
                    self._forest(dataset, preset, settings_for(name, preset), seed)
                    for seed in range(self.seeds if synthetic else 1)
                ]
                rows = min(self.cycle_rows, self.rows or ROWS)
                runs[name] = PaperRuns(seeds, replace(seeds[0], backend="rtl", rows=rows) if rows else None)
        return runs

    @cached_property
    def river_version(self) -> str | None:
        return peers.find_river()

    @cached_property
    def real_runs(self) -> dict[str, RealRuns]:
        jar, runs = peers.find_moa(self.moa_jar), {}
        for dataset in filter(None, map(self._real, REAL_STREAMS)):
            ours = self._forest(dataset, "default", {"trees": peers.TREES}, seed=0)
            runs[dataset.name] = RealRuns(
                ours=ours,
                river=peers.RiverRun(dataset, self.rows, self.river_version) if self.river_version else None,
                moa=peers.MoaRun(dataset, self.rows, jar) if jar else None,
                ours_without_recency=replace(ours, recency=False),
                ours_late=replace(ours, label_delay=LATE),
                moa_late=peers.MoaRun(dataset, self.rows, jar, LATE) if jar else None,
            )
        return runs

    def _real(self, name: str) -> Dataset | None:
        if name not in self._found:
            self._found[name] = find_real(name, self.folder)
        return self._found[name]

    def _forest(self, dataset: Dataset, preset: str, settings: Mapping[str, Any], seed: int) -> ForestRun:
        learner, hardware = choose_settings(None, preset, {**settings, "seed": seed, **self.settings})
        return ForestRun(dataset, learner, hardware, self.rows)
