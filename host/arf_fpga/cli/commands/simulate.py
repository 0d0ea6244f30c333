"""`arf-fpga simulate`: the Verilog against the golden model, in cocotb."""

from pathlib import Path
from typing import Any, Literal

import click

from arf_fpga.cli.options import FILE, shared_options
from arf_fpga.cli.output import print_figures
from arf_fpga.cli.sections import command, option
from arf_hdl.errors import ArfError

_DEFAULT_ROWS = {"verilator": 2000, "icarus": 200}
_DEFAULT_WAVES = "waves.fst"


@command
@option(
    "--simulator",
    type=click.Choice(list(_DEFAULT_ROWS)),
    default="verilator",
    show_default=True,
    help="Icarus is slower, but also finds unknown values.",
)
@option(
    "--waves",
    type=FILE,
    is_flag=False,
    flag_value=_DEFAULT_WAVES,
    metavar="[FILE]",
    help="Write waveforms to FILE, or to waves.fst.",
)
@shared_options
def simulate(
    simulator: Literal["verilator", "icarus"], waves: Path | None, as_json: bool, **options: Any
) -> None:
    """Test the Verilog against the golden model, with cocotb.

    Without --limit, it takes the first 2,000 rows of DATA; 200 on Icarus.
    """
    import numpy as np

    from arf_fpga.evaluation.cycles import cycle_figures
    from arf_fpga.evaluation.metrics import accuracy
    from arf_fpga.evaluation.scheduling import Scheduler, join
    from arf_fpga.request import Request
    from arf_sim.bench import simulate as run_bench

    if options["data"] is None and waves and waves.suffix not in (".fst", ".vcd"):
        options["data"], waves = str(waves), Path(_DEFAULT_WAVES)  # a bare --waves took DATA as its value
    request = Request(**options)
    request.protect_inputs(waves)
    with request.open() as (spec, source):
        rows = join(*request.rows(spec, source, _DEFAULT_ROWS[simulator]))
    report = run_bench(spec, Scheduler().schedule(rows), simulator=simulator, waves=waves)
    predictions = np.asarray(report.classes)  # fewer than the rows if the bench stopped at a difference
    figures = {
        "samples": report.samples,
        "mismatches": report.mismatches,
        "accuracy": accuracy(rows.labels[: len(predictions)], predictions),
        **cycle_figures(report.cycles, report.samples),
    }
    print_figures(figures, as_json)
    if report.mismatches:
        raise ArfError(f"the Verilog differs from the model: {report.first_difference}")
