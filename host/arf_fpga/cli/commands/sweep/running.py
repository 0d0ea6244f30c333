"""One `sweep`: from its options to its table, its plot and its best trade-offs."""

import os
import signal
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click

from arf_fpga.cli.output import print_columns, print_json
from arf_fpga.request import Request
from arf_fpga.stopping import exit_status
from arf_fpga.sweep.grid import Grid
from arf_fpga.sweep.measuring import Method, learner_and_gateware
from arf_fpga.sweep.plot import require_replaceable, write_plot
from arf_fpga.sweep.runner import Sweep
from arf_fpga.sweep.table import Row, open_table
from arf_fpga.sweep.tradeoffs import Candidate, best_tradeoffs, candidates
from arf_fpga.sweep.workers import Workers, cluster_workers, local_workers
from arf_fpga.texts import settings_text
from arf_hdl.errors import ArfError


class SweepOptions(NamedTuple):
    axes: list[tuple[str, list[Any]]]
    seeds: int | None
    output: Path | None
    plot: Path | None
    jobs: int | None
    scheduler: str | None
    backend: str
    synthesize: bool
    label_delay: int | None
    label_fraction: float | None
    recency: bool | None

    @property
    def method(self) -> Method:
        fraction = 1.0 if self.label_fraction is None else self.label_fraction
        schedule = (self.label_delay or 0, fraction, self.recency is not False)
        return Method(self.backend, self.synthesize, *schedule, learner_and_gateware())

    def workers(self, runs: int) -> AbstractContextManager[Workers]:
        if self.scheduler is not None:
            return cluster_workers(self.scheduler)
        return local_workers(min(self.jobs or len(os.sched_getaffinity(0)), runs))


def run_sweep(request: Request, options: SweepOptions, as_json: bool) -> int:
    """The exit status."""
    if options.jobs and options.scheduler is not None:
        raise ArfError("--jobs counts local processes, and --scheduler uses a cluster's; leave one out")
    path, plot = _outputs(request, options)
    grid = Grid(request, options.axes, options.seeds)
    board = request.board_for(*(point.hardware for point in grid.points))
    status = 0
    with ExitStack() as stack:
        table = stack.enter_context(open_table(path, grid.keys))
        sweep = Sweep(grid, table, options.method, board, Path(stack.enter_context(TemporaryDirectory())))
        workers = stack.enter_context(options.workers(len(sweep.missing))) if sweep.missing else None
        data = sweep.read_data()
        kept = len(sweep.rows)
        if workers:
            click.echo(f"{len(sweep.missing):,} of {len(grid.points):,} rows to add to {path}.", err=True)
            try:
                sweep.run(workers)
            except KeyboardInterrupt:
                status = exit_status(signal.SIGINT)
    rows = sweep.rows
    found = candidates(rows, grid.keys)
    best = best_tradeoffs(found)
    if rows:
        write_plot(plot, found, best, data=data.name, label=data.spec.label.name, row=rows[0])
    if as_json:
        files = {"table": str(path) if rows else None, "plot": str(plot) if rows else None}
        counts = {"points": len(grid.points), "new_rows": len(rows) - kept}
        print_json(files | counts | {"rows": rows, "best": list(map(_figures, best))})
    elif rows:
        _print_best(best, len(found), rows[0])
        click.echo(
            f"\nAll rows are in {click.format_filename(path)}, and the plot in {click.format_filename(plot)}."
        )
    if status:
        click.echo(
            f"Stopped with {len(rows):,} of {len(grid.points):,} rows; the same command continues.", err=True
        )
    return status


def _outputs(request: Request, options: SweepOptions) -> tuple[Path, Path]:
    stem = Path(request.data or "").name.partition(".")[0].strip("-")
    table = options.output or Path(f"{stem}-sweep.csv" if stem else "sweep.csv")
    if table.suffix.lower() != ".csv":
        raise ArfError(f"the table is a CSV file; give -o a name that ends in .csv, not {table}")
    plot = options.plot or table.with_suffix(".svg")
    if plot.suffix.lower() != ".svg":
        raise ArfError(f"the plot is an SVG file; give --plot a name that ends in .svg, not {plot}")
    request.protect_inputs(table)
    require_replaceable(plot)
    return table, plot


def _figures(candidate: Candidate) -> dict[str, Any]:
    figures = candidate._asdict()
    return figures | figures.pop("costs")


def _print_best(best: Sequence[Candidate], combinations: int, row: Row) -> None:
    click.echo(
        f"The best {len(best):,} of {combinations:,} trade-offs. Cycles are {row['cycles_method']}; "
        f"area is {row['area_method']}, for {row['board']}.\n"
    )
    memories = {"bram": "block RAMs"} | ({"uram": "URAMs"} if any(c.costs["uram"] for c in best) else {})
    lines = [
        [
            str(number),
            settings_text(candidate.settings),
            f"{candidate.accuracy:.2%}"
            + ("" if candidate.deviation is None else f" ± {100 * candidate.deviation:.2f}"),
            f"{candidate.costs['cycles_per_sample']:.1f}",
            *(f"{candidate.costs[cost]:,}" for cost in ("lut", *memories)),
            "yes" if candidate.fits else "no",
        ]
        for number, candidate in enumerate(best, 1)
    ]
    print_columns(
        [["", "settings", "accuracy", "cycles", "LUTs", *memories.values(), "fits"], *lines], texts=2
    )
