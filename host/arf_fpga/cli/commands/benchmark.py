"""`arf-fpga benchmark`: regenerates the tables and plots of the docs."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from arf_fpga.cli.options import Command, set_option
from arf_hdl.errors import ArfError

_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_jobs_option = click.option(
    "--jobs", metavar="N", type=click.IntRange(1), default=1, show_default=True, help="Runs at once."
)
_data_option = click.option(
    "--data",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of real streams. Default: those that scikit-learn can fetch.",
)
_rows_option = click.option(
    "--rows", metavar="N", type=click.IntRange(1), help="Use only the first rows of each stream."
)


def _page_options(page: str, tables: tuple[str, ...]) -> Callable[[Command], Command]:
    page_option = click.option(
        "--page",
        type=_EXISTING_FILE,
        default=page,
        show_default=True,
        help="The Markdown page whose marked sections are rewritten.",
    )
    table_option = click.option(
        "--table", "tables", type=click.Choice(tables), multiple=True, default=tables, help="Default: all."
    )
    return lambda command: page_option(table_option(command))


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ArfError(f"the benchmark needs {error.name}: pip install 'arf-fpga[benchmark]'") from None


def _wanted(jobs_of: Callable[[str], list[Any]], tables: tuple[str, ...]) -> list[Any]:
    wanted = []
    for table in tables:
        if not (needed := jobs_of(table)):
            raise ArfError(f"the table {table!r} has no streams; name their folder with --data")
        wanted += needed
    return wanted


@click.group()
def benchmark() -> None:
    """Regenerate the tables and plots of the docs."""


@benchmark.command()
@_page_options("docs/accuracy.md", ("large", "ridder", "real", "speed"))
@_data_option
@click.option("--moa-jar", type=_EXISTING_FILE, help="MOA's jar. Default: capymoa's, if that is installed.")
@click.option(
    "--seeds",
    metavar="N",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    help="Of each built-in stream.",
)
@_rows_option
@click.option(
    "--cycle-rows",
    metavar="N",
    type=click.IntRange(0),
    default=100_000,
    show_default=True,
    help="Rows to simulate for the cycle counts; 0 builds no Verilog.",
)
@_jobs_option
@click.option("--peers-only", is_flag=True, help="Only run river and MOA, into the cache.")
@set_option
def accuracy(
    page: Path,
    tables: tuple[str, ...],
    jobs: int,
    peers_only: bool,
    assignments: dict[str, Any],
    **options: Any,
) -> None:
    """Measure accuracy and speed beside the papers, river and MOA.

    Every finished run is cached, so the same command continues where it was stopped.
    """
    from arf_fpga.benchmark.accuracy.plan import Plan
    from arf_fpga.benchmark.forest_run import ForestRun
    from arf_fpga.benchmark.jobs import run_jobs
    from arf_fpga.benchmark.page import require_sections, rewrite_sections

    with _needing_the_extra():
        from arf_fpga.benchmark.accuracy.report import Report

    require_sections(page, tables)
    plan = Plan(settings=assignments, **options)
    wanted = _wanted(plan.jobs, tables)
    if peers_only:
        run_jobs((job for job in wanted if not isinstance(job, ForestRun)), jobs)
        return
    report = Report(plan, run_jobs(wanted, jobs), page)
    rewrite_sections(page, {table: report.section(table) for table in tables})
    click.echo(page)


@benchmark.command()
@_page_options("docs/hardware.md", ("cycles", "lanes", "area"))
@_data_option
@click.option(
    "--rows", metavar="N", type=click.IntRange(1), default=100_000, show_default=True, help="To simulate."
)
@click.option(
    "--seeds", metavar="N", type=click.IntRange(0), default=3, show_default=True, help="Of place and route."
)
@_jobs_option
def hardware(page: Path, tables: tuple[str, ...], jobs: int, **options: Any) -> None:
    """Measure cycles, area, logic depth and clock. It takes over an hour of CPU time.

    Every finished run is cached, so the same command continues where it was stopped.
    """
    from arf_fpga.benchmark.hardware.plan import HardwarePlan
    from arf_fpga.benchmark.hardware.report import HardwareReport
    from arf_fpga.benchmark.jobs import run_jobs
    from arf_fpga.benchmark.page import require_sections, rewrite_sections

    require_sections(page, tables)
    with _needing_the_extra():
        plan = HardwarePlan(**options)
        wanted = [job for table in tables for job in plan.jobs(table).values()]
    report = HardwareReport(plan, run_jobs(wanted, jobs))
    rewrite_sections(page, {table: report.section(table) for table in tables})
    click.echo(page)


@benchmark.command()
@_page_options("docs/reuse.md", ("recurring", "papers", "real", "epsilon", "delta", "distance", "cycles"))
@_data_option
@click.option(
    "--seeds", metavar="N", type=click.IntRange(1), default=5, show_default=True, help="Of each stream."
)
@_rows_option
@_jobs_option
@set_option
def reuse(
    page: Path, tables: tuple[str, ...], jobs: int, assignments: dict[str, Any], **options: Any
) -> None:
    """Measure what tree reuse gains and costs, and its sensitivity to its settings.

    Every finished run is cached, so the same command continues where it was stopped.
    """
    from arf_fpga.benchmark.jobs import run_jobs
    from arf_fpga.benchmark.page import require_sections, rewrite_sections
    from arf_fpga.benchmark.reuse.plan import ReusePlan

    with _needing_the_extra():
        from arf_fpga.benchmark.reuse.report import ReuseReport

    require_sections(page, tables)
    plan = ReusePlan(settings=assignments, **options)
    report = ReuseReport(plan, run_jobs(_wanted(plan.jobs, tables), jobs), page)
    rewrite_sections(page, {table: report.section(table) for table in tables})
    click.echo(page)


@benchmark.command()
@_page_options("docs/speed.md", ("host", "verilog", "python"))
@_jobs_option
def speed(page: Path, tables: tuple[str, ...], jobs: int) -> None:
    """Time the commands and the Python interface, on small and large inputs.

    Every finished run is cached, so the same command continues where it was stopped.
    """
    from arf_fpga.benchmark.jobs import run_jobs
    from arf_fpga.benchmark.page import require_sections, rewrite_sections

    with _needing_the_extra():
        from arf_fpga.benchmark.speed.report import jobs_of, section

    require_sections(page, tables)
    results = run_jobs(_wanted(jobs_of, tables), jobs)
    rewrite_sections(page, {table: section(table, results) for table in tables})
    click.echo(page)


@benchmark.command()
@_jobs_option
def calibrate(jobs: int) -> None:
    """Fit the prices of `estimate` to Yosys, after a change to the gateware."""
    from arf_boards.estimate.logic import PRICES
    from arf_fpga.benchmark.jobs import run_jobs

    with _needing_the_extra():
        from arf_fpga.benchmark.hardware.calibration import JOBS, fit_prices

    PRICES.write_text(json.dumps(fit_prices(run_jobs(JOBS, jobs)), indent=2) + "\n", encoding="utf-8")
    click.echo(PRICES)
