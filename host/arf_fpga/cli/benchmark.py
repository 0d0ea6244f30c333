from pathlib import Path
from typing import Any

import click

from arf_fpga.cli.options import set_option
from arf_hdl.errors import ArfError

_TABLES = ("large", "ridder", "real", "speed")
_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def benchmark() -> None:
    """Regenerate the tables and plots of the docs."""


@benchmark.command()
@click.option(
    "--page",
    type=_EXISTING_FILE,
    default="docs/accuracy.md",
    show_default=True,
    help="The Markdown page whose marked sections are rewritten.",
)
@click.option(
    "--table", "tables", type=click.Choice(_TABLES), multiple=True, default=_TABLES, help="Default: all."
)
@click.option(
    "--data",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of real streams. Default: those that scikit-learn can fetch.",
)
@click.option("--moa-jar", type=_EXISTING_FILE, help="MOA's jar. Default: capymoa's, if that is installed.")
@click.option(
    "--seeds",
    metavar="N",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    help="Of each built-in stream.",
)
@click.option("--rows", metavar="N", type=click.IntRange(1), help="Use only the first rows of each stream.")
@click.option(
    "--cycle-rows",
    metavar="N",
    type=click.IntRange(0),
    default=100_000,
    show_default=True,
    help="Rows to simulate for the cycle counts; 0 builds no Verilog.",
)
@click.option(
    "--jobs", metavar="N", type=click.IntRange(1), default=1, show_default=True, help="Runs at once."
)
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
    from arf_fpga.benchmark.forest_run import ForestRun
    from arf_fpga.benchmark.jobs import run_jobs
    from arf_fpga.benchmark.page import require_sections, rewrite_sections
    from arf_fpga.benchmark.plan import Plan

    try:
        from arf_fpga.benchmark.report import Report
    except ModuleNotFoundError as error:
        raise ArfError(f"the benchmark needs {error.name}: pip install 'arf-fpga[benchmark]'") from None

    require_sections(page, tables)
    plan = Plan(settings=assignments, **options)
    wanted = []
    for table in tables:
        if not (needed := plan.jobs(table)):
            raise ArfError(f"the table {table!r} has no streams; name their folder with --data")
        wanted += needed
    if peers_only:
        run_jobs((job for job in wanted if not isinstance(job, ForestRun)), jobs)
        return
    report = Report(plan, run_jobs(wanted, jobs), page)
    rewrite_sections(page, {table: report.section(table) for table in tables})
    click.echo(page)
