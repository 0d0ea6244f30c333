"""The command line of `run`."""

import sys
from contextlib import nullcontext, redirect_stdout
from typing import Any

import click

from arf_fpga.backends import BACKENDS
from arf_fpga.cli.options import FILE, positive, schedule_options, shared_options
from arf_fpga.cli.output import print_figures
from arf_fpga.cli.sections import command, option, option_under

_backend_option = option_under("The backend")
_result_option = option_under("Results")
_checkpoint_option = option_under("Checkpoints")


@command
@option(
    "--force",
    is_flag=True,
    help="Replace another forest's checkpoint, or a CSV file that a run would refuse.",
)
@_result_option("--predictions", type=FILE, help="Write each row's prediction to this CSV file, or to -.")
@_result_option(
    "--windows", type=FILE, help="Write each window's accuracy and drifts to this CSV file, or to -."
)
@_result_option(
    "--window",
    metavar="ROWS",
    type=click.IntRange(1),
    default=1000,
    show_default=True,
    help="The length of those windows.",
)
@_result_option("--report", type=FILE, help="Write an HTML page about the run to this file.")
@_result_option("--compare", type=click.Choice(["river"]), help="Add river's forest to --report.")
@_checkpoint_option(
    "--save", type=FILE, help="Write a checkpoint here: periodically, at the end, and on Ctrl-C."
)
@_checkpoint_option(
    "--save-every",
    metavar="ROWS",
    type=click.IntRange(1),
    help="The period of --save; default: about a minute.",
)
@_checkpoint_option(
    "--load", type=FILE, help="Continue this checkpoint, after any rows of DATA that it has seen."
)
@_checkpoint_option(
    "--start-row",
    metavar="N",
    type=click.IntRange(0),
    help="With --load: start at row N of DATA, from 0, whatever the checkpoint has seen.",
)
@schedule_options
@_backend_option(
    "--backend",
    type=click.Choice(list(BACKENDS)),
    default="model",
    show_default=True,
    help="The golden model, the generated Verilog in Verilator, a board on a serial port, or an Alveo card.",
)
@_backend_option(
    "--check", is_flag=True, help="Fail if a result or the final state differs from the model's."
)
@_backend_option("--port", metavar="DEVICE", help="The board's serial port, such as /dev/ttyUSB0.")
@_backend_option(
    "--baud", metavar="RATE", type=click.IntRange(1), help="The rate that the board was built for."
)
@_backend_option("--xclbin", type=FILE, help="The kernel for an Alveo card, from `build`.")
@_backend_option("--device", metavar="CARD", help="The card's number or PCIe address; default: 0.")
@_backend_option(
    "--timeout",
    metavar="SECONDS",
    type=positive(86_400),
    help="How long to wait for a silent board or card; default: 10.",
)
@shared_options
def run(as_json: bool, **options: Any) -> None:
    """Predict each row of DATA, then learn it.

    DATA is a CSV, TSV, ARFF or Parquet file, - for standard input, or a built-in stream.
    """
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
