import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from arf_fpga.backends import BACKENDS, open_backend
from arf_fpga.cli.options import FILE, shared_options
from arf_fpga.cli.output import print_figures
from arf_hdl.errors import ArfError


@click.command()
@click.option(
    "--backend",
    type=click.Choice(list(BACKENDS)),
    default="model",
    show_default=True,
    help="The golden model, or the generated Verilog in Verilator.",
)
@click.option("--check", is_flag=True, help="Fail if a result or the final state differs from the model's.")
@click.option(
    "--label-delay",
    metavar="N",
    type=click.IntRange(0, 10**9),
    default=0,
    help="Learn each row N rows later.",
)
@click.option("--predictions", type=FILE, help="Write each row's prediction to this CSV file.")
@shared_options
def run(
    backend: str, check: bool, label_delay: int, predictions: Path | None, as_json: bool, **options: Any
) -> None:
    """Predict each row of DATA, then learn it."""
    from tqdm import tqdm

    from arf_fpga.cli.request import Request
    from arf_fpga.evaluation import Evaluation
    from arf_fpga.predictions import PredictionWriter

    if check and backend == "model":
        raise ArfError("--check compares another backend with the model; add --backend rtl")
    request = Request(**options)
    request.protect_inputs(predictions)
    with request.open() as (spec, source), ExitStack() as stack:
        blocks = request.rows(spec, source)
        writer = None
        if predictions:
            file = stack.enter_context(predictions.open("w", encoding="utf-8", newline=""))
            writer = PredictionWriter(file, spec.label.classes)
        reference = open_backend("model", spec) if check else None
        evaluation = Evaluation(
            spec, open_backend(backend, spec), label_delay=label_delay, reference=reference
        )

        watched = sys.stderr.isatty()
        total = min(source.count_rows(), request.limit or sys.maxsize) if watched else None
        progress = stack.enter_context(tqdm(total=total, unit=" rows", leave=False, disable=not watched))
        for labels, predicted in evaluation.run(blocks):
            progress.update(len(labels))
            if writer:
                writer.write(labels, predicted)
    print_figures(evaluation.summary() | ({"mismatches": 0} if check else {}), as_json)
