"""`arf-fpga run`: test-then-train on any backend."""

import sys
from contextlib import nullcontext, redirect_stdout
from typing import Any

import click

from arf_fpga.backends import BACKENDS
from arf_fpga.cli.options import FILE, Positive, schedule_options, shared_options
from arf_fpga.cli.output import print_figures


@click.command()
@click.option(
    "--backend",
    type=click.Choice(list(BACKENDS)),
    default="model",
    show_default=True,
    help="The golden model, the generated Verilog in Verilator, a board on a serial port, or an Alveo card.",
)
@click.option("--port", metavar="DEVICE", help="The board's serial port, such as /dev/ttyUSB0.")
@click.option("--baud", metavar="RATE", type=click.IntRange(1), help="The rate that the board was built for.")
@click.option("--timeout", metavar="SECONDS", type=Positive(86_400), help="For a silent board; default: 10.")
@click.option("--xclbin", type=FILE, help="The kernel for an Alveo card, from `build`.")
@click.option("--device", metavar="CARD", help="The card's number or PCIe address; default: 0.")
@click.option("--check", is_flag=True, help="Fail if a result or the final state differs from the model's.")
@schedule_options
@click.option("--windows", type=FILE, help="Write each window's accuracy and drift events to this CSV file.")
@click.option(
    "--window", metavar="ROWS", type=click.IntRange(1), default=1000, show_default=True, help="For --windows."
)
@click.option("--predictions", type=FILE, help="Write each row's prediction to this CSV file, or to -.")
@click.option("--report", type=FILE, help="Write an HTML page about the run to this file.")
@click.option("--compare", type=click.Choice(["river"]), help="Add river's forest to --report.")
@click.option("--save", type=FILE, help="Write a checkpoint here: periodically, at the end, and on Ctrl-C.")
@click.option(
    "--force", is_flag=True, help="Replace another forest's checkpoint, or a file that no run wrote."
)
@click.option(
    "--save-every", metavar="ROWS", type=click.IntRange(1), help="For --save; default: about once a minute."
)
@click.option("--load", type=FILE, help="Continue this checkpoint, after any rows of DATA that it has seen.")
@click.option(
    "--start-row",
    metavar="N",
    type=click.IntRange(0),
    help="With --load: start at row N of DATA, from 0, whatever the checkpoint has seen.",
)
@shared_options
def run(as_json: bool, **options: Any) -> None:
    """Predict each row of DATA, then learn it."""
    from arf_fpga.cli.commands.run.options import RunOptions
    from arf_fpga.cli.commands.run.running import run_stream
    from arf_fpga.request import Request

    own = RunOptions(**{name: options.pop(name) for name in RunOptions._fields})
    if as_json and own.prints_rows:
        raise click.UsageError("--json takes standard output for itself; write the rows to a file, not to -")
    figures, status = run_stream(Request(**options), own)
    with redirect_stdout(sys.stderr) if own.prints_rows else nullcontext():
        print_figures(figures, as_json)
    click.get_current_context().exit(status)
