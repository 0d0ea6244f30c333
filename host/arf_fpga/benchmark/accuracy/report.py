"""The sections of the accuracy page: each a table, what was really run for it, and a plot."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean, stdev

from cpuinfo import get_cpu_info

from arf_fpga.benchmark.accuracy.plan import LATE, PaperRuns, Plan, RealRuns
from arf_fpga.benchmark.jobs import Job, Result
from arf_fpga.benchmark.page import markdown_table
from arf_fpga.benchmark.plots import plot_accuracy, plot_speed
from arf_fpga.benchmark.published import TABLE_III

_PERCENT, _COUNT = "{:.2f}", "{:,.0f}"


class Report:
    def __init__(self, plan: Plan, results: Mapping[Job, Result], page: Path) -> None:
        self._plan, self._results, self._page = plan, results, page

    def section(self, table: str) -> str:
        """Also writes the section's plot beside the page."""
        plot = self._page.with_name(f"{self._page.stem}-{table}.svg")
        if table == "speed":
            parts, shows = self._speed(plot), "Samples per CPU second on each stream"
        else:
            parts = self._real(plot) if table == "real" else self._paper(table, plot)
            shows = "Accuracy along each stream"
        if changes := ", ".join(f"`{key}={value}`" for key, value in self._plan.settings.items()):
            parts.append(f"Our settings were changed: {changes}.")
        return "\n\n".join([*parts, f"![{shows}]({plot.name})"])

    def _paper(self, preset: str, plot: Path) -> list[str]:
        streams = self._plan.paper_runs(preset)
        plot_accuracy(
            plot,
            {name: {"Ours": [self._results[job] for job in runs.seeds]} for name, runs in streams.items()},
        )
        header = [
            "Stream",
            "Rows",
            "Seeds",
            "Accuracy",
            "Deviation",
            "Paper: FPGA",
            "Paper: GPU",
            "Paper: CPU",
        ]
        header += ["Voting trees", "Active trees", "Cycles a sample, simulated", "Paper: cycles a sample"]
        simulated = max(
            (self._results[runs.cycles].rows for runs in streams.values() if runs.cycles), default=0
        )
        rows = [self._paper_row(name, runs) for name, runs in streams.items()]
        if not simulated:
            return [markdown_table(header[:-2], (row[:-2] for row in rows))]
        note = f"Cycles are simulated on the first {simulated:,} rows of the first seed."
        return [markdown_table(header, rows), note]

    def _paper_row(self, name: str, runs: PaperRuns) -> list[str]:
        results = [self._results[job] for job in runs.seeds]
        accuracies = [100 * result.accuracy for result in results]
        paper = TABLE_III[name]
        return [
            name,
            _cell(results[0].rows, _COUNT),
            _cell(len(results), _COUNT),
            f"**{_cell(fmean(accuracies))}**",
            _cell(stdev(accuracies) if len(results) > 1 else None),
            *map(_cell, (paper.fpga, paper.gpu, paper.cpu)),
            _cell(runs.seeds[0].learner.trees, _COUNT),
            _cell(_mean(result.active_trees for result in results), "{:.1f}"),
            _cell(self._results[runs.cycles].cycles_per_sample if runs.cycles else None),
            _cell(paper.cycles_per_sample, _COUNT),
        ]

    def _real(self, plot: Path) -> list[str]:
        streams = self._plan.real_runs
        plot_accuracy(
            plot,
            {
                name: {learner: [result] for learner, result in self._prompt(runs).items()}
                for name, runs in streams.items()
            },
        )
        prompt, late = {}, {}
        for name, runs in streams.items():
            prompt[name] = self._percentages(runs.ours, runs.ours_without_recency, runs.river, runs.moa)
            late[name] = self._percentages(runs.ours_late, runs.moa_late)
        sizes = {name: self._results[runs.ours].rows for name, runs in streams.items()}
        return [
            _comparison(["Ours", "Ours, recency off", "river", "MOA"], prompt, sizes),
            f"With each label {LATE} rows late:",
            _comparison(["Ours", "MOA"], late, sizes),
            f"One seed of each learner{self._river_version()}. The plot is of prompt labels.",
        ]

    def _percentages(self, ours: Job, *others: Job | None) -> list[float | None]:
        """The no-change baseline, each run's accuracy, and our lead over the last."""
        shares = [self._results[job].accuracy if job else None for job in (ours, *others)]
        lead = None if shares[-1] is None else self._results[ours].accuracy - shares[-1]
        return [share and 100 * share for share in (self._results[ours].no_change, *shares, lead)]

    def _speed(self, plot: Path) -> list[str]:
        speeds, rows = {}, []
        for name, runs in self._plan.real_runs.items():
            # On very few rows, MOA's time less its overhead can be lost in the noise.
            speed = {
                key: run.rows / run.seconds for key, run in self._prompt(runs).items() if run.seconds > 0
            }
            faster_peer = max((speed[peer] for peer in speed if peer != "Ours"), default=None)
            counts = [self._results[runs.ours].rows, *map(speed.get, ("Ours", "river", "MOA"))]
            ratio = _cell(faster_peer and speed["Ours"] / faster_peer, "**{:.1f}**")
            rows.append([name, *(_cell(count, _COUNT) for count in counts), ratio])
            speeds[name] = speed
        plot_speed(plot, speeds)
        return [
            markdown_table(["Stream", "Rows", "Ours", "river", "MOA", "Ours / the faster peer"], rows),
            f"One seed of each learner, on one core of {get_cpu_info()['brand_raw']}{self._river_version()}.",
        ]

    def _prompt(self, runs: RealRuns) -> dict[str, Result]:
        jobs = {"Ours": runs.ours, "river": runs.river, "MOA": runs.moa}
        return {learner: self._results[job] for learner, job in jobs.items() if job}

    def _river_version(self) -> str:
        return f"; river {self._plan.river_version}" if self._plan.river_version else ""


def _comparison(
    learners: list[str], figures: Mapping[str, list[float | None]], sizes: Mapping[str, int]
) -> str:
    means = [_mean(column) for column in zip(*figures.values(), strict=True)]
    return markdown_table(
        ["Stream", "Rows", "No change", *learners, "Ours - MOA"],
        (
            [
                name,
                _cell(sizes[name], _COUNT) if name in sizes else "",
                *map(_cell, row),
                _cell(lead, "{:+.2f}"),
            ]
            for name, (*row, lead) in {**figures, "**Mean**": means}.items()
        ),
    )


def _mean(figures: Iterable[float | None]) -> float | None:
    present = [figure for figure in figures if figure is not None]
    return fmean(present) if present else None


def _cell(figure: float | None, form: str = _PERCENT) -> str:
    return "-" if figure is None else form.format(figure)
