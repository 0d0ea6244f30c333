"""The sections of the reuse page."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_fpga.benchmark.forest_run import ForestRun
from arf_fpga.benchmark.jobs import Result
from arf_fpga.benchmark.page import markdown_table
from arf_fpga.benchmark.plots import plot_gains
from arf_fpga.benchmark.reuse.plan import SENSITIVITY, ReusePlan

_WINDOW = 1000  # rows, over which the cumulative gain takes each accuracy


class Comparison(NamedTuple):
    """One stream's runs, for each seed."""

    plain: list[Result]
    reusing: list[Result]

    def accuracies(self, second_half: bool) -> NDArray[np.float64]:
        """In percent, as `[with reuse, seed]`."""
        if second_half:
            return 100 * np.array(
                [[fmean(run.curve[len(run.curve) // 2 :]) for run in runs] for runs in self]
            )
        return 100 * np.array([[run.accuracy for run in runs] for runs in self])

    @property
    def cumulative_gain(self) -> NDArray[np.float64]:
        """The paper's: the running sum of the points that reuse gains in each window."""
        plain, reusing = (np.mean([run.curve for run in runs], axis=0) for runs in self)
        return np.cumsum(100 * (reusing - plain)) * self.plain[0].rows / len(plain) / _WINDOW

    @property
    def reuse_cells(self) -> list[str]:
        rate = fmean(run.reuse_rate or 0 for run in self.reusing)
        pool = fmean(run.pool_trees or 0 for run in self.reusing)
        return [f"{self.cumulative_gain[-1]:,.1f}", f"{rate:.2f}", f"{pool:.0f}"]


_REUSE_COLUMNS = ["Cumulative gain", "Reuse rate", "Trees in the pool"]


class ReuseReport:
    def __init__(self, plan: ReusePlan, results: Mapping[ForestRun, Result], page: Path) -> None:
        self._plan, self._results, self._page = plan, results, page

    def section(self, table: str) -> str:
        """Also writes the section's plot, if it has one, beside the page."""
        rows = {
            names: Comparison(*([self._results[run] for run in runs] for runs in zip(*pairs, strict=True)))
            for names, pairs in self._plan.pairs(table).items()
        }
        if table == "cycles":
            parts = [_cycles(rows)]
        elif table in SENSITIVITY:
            header = ["Stream", f"`{SENSITIVITY[table][0]}`", "Seeds", *_REUSE_COLUMNS]
            cells = ([*names, str(len(runs.plain)), *runs.reuse_cells] for names, runs in rows.items())
            parts = [markdown_table(header, cells)]
        else:
            parts = [_gains(rows, second_half=table == "recurring"), f"Means of {self._plan.seeds} seeds."]
        if table in ("recurring", "papers"):
            plot = self._page.with_name(f"{self._page.stem}-{table}.svg")
            plot_gains(plot, {name: (*runs, runs.cumulative_gain) for (name,), runs in rows.items()})
            parts.append(f"![Accuracy and cumulative gain along each stream]({plot.name})")
        if changes := ", ".join(f"`{key}={value}`" for key, value in self._plan.settings.items()):
            parts.append(f"Our settings were changed: {changes}.")
        return "\n\n".join(parts)


def _gains(rows: Mapping[tuple[str, ...], Comparison], second_half: bool) -> str:
    cells = []
    for names, runs in rows.items():
        plain, reusing = runs.accuracies(second_half)
        gains = reusing - plain
        figures = [f"{plain.mean():.2f}", f"{reusing.mean():.2f}", f"**{gains.mean():+.2f}**"]
        cells.append([*names, *figures, f"{gains.min():+.2f}", *runs.reuse_cells])
    return markdown_table(["Stream", "Without", "With reuse", "Gain", "Worst seed", *_REUSE_COLUMNS], cells)


def _cycles(rows: Mapping[tuple[str, ...], Comparison]) -> str:
    cells = []
    for names, ((plain,), (reusing,)) in rows.items():
        before, after = plain.cycles_per_sample or 0, reusing.cycles_per_sample or 0
        cells.append(
            [*names, f"{plain.rows:,}", f"{before:.2f}", f"{after:.2f}", f"{after / before - 1:+.0%}"]
        )
    return markdown_table(["Stream", "Rows", "Without", "With reuse", "Rise"], cells)
