"""The command line of `sweep`."""

from typing import Any

import click

from arf_fpga.cli.options import FILE, schedule_options, shared_options
from arf_fpga.cli.sections import command, option
from arf_fpga.texts import parse_value


def _axes(
    context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]
) -> list[tuple[str, list[Any]]]:
    axes = []
    for text in texts:
        key, _, listed = text.partition("=")
        values = [value.strip() for value in listed.split(",")]
        if not all(values):
            raise click.BadParameter(f"expected a key and its values, such as trees=5,10,20, not {text!r}")
        axes.append((key.strip(), list(map(parse_value, values))))
    return axes


@command
@option(
    "--grid",
    "axes",
    metavar="KEY=A,B,...",
    multiple=True,
    callback=_axes,
    help="Values of a setting, or of `preset`. Default: trees and slots, halved and doubled.",
)
@option(
    "--seeds", metavar="N", type=click.IntRange(1, 10**9), help="Seeds for each combination, from --seed on."
)
@option("-o", "--output", type=FILE, help="The CSV table to write or continue; default: DATA-sweep.csv.")
@option("--plot", type=FILE, help="The SVG plot; default: beside the table.")
@option("--jobs", metavar="N", type=click.IntRange(1, 1024), help="Local processes; default: one a core.")
@option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://head:8786.")
@option(
    "--backend",
    type=click.Choice(["model", "rtl"]),
    default="model",
    show_default=True,
    help="With rtl, cycles are simulated and not estimated.",
)
@option("--synthesize", is_flag=True, help="Take the area from Yosys, at minutes for each combination.")
@schedule_options
@shared_options
def sweep(as_json: bool, **options: Any) -> None:
    """Run a grid of settings and seeds into one table.

    It prints and plots the best trade-offs. Each finished run is kept, so the same command continues where
    it was stopped.
    """
    from arf_fpga.cli.commands.sweep.running import SweepOptions, run_sweep
    from arf_fpga.request import Request

    own = SweepOptions(**{name: options.pop(name) for name in SweepOptions._fields})
    click.get_current_context().exit(run_sweep(Request(**options), own, as_json))
