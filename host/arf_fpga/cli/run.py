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
@click.option(
    "--label-fraction",
    metavar="F",
    type=click.FloatRange(0, 1),
    default=1.0,
    help="Learn only a random share F of the labels, and score all.",
)
@click.option("--recency/--no-recency", default=True, help="Whether a leaf may predict its last label.")
@click.option("--windows", type=FILE, help="Write each window's accuracy and drift events to this CSV file.")
@click.option(
    "--window", metavar="ROWS", type=click.IntRange(1), default=1000, show_default=True, help="For --windows."
)
@click.option("--predictions", type=FILE, help="Write each row's prediction to this CSV file.")
@shared_options
def run(
    backend: str,
    check: bool,
    label_delay: int,
    label_fraction: float,
    recency: bool,
    windows: Path | None,
    window: int,
    predictions: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Predict each row of DATA, then learn it."""
    from tqdm import tqdm

    from arf_fpga.cli.request import Request
    from arf_fpga.data.text_file import open_text
    from arf_fpga.evaluation import Evaluation
    from arf_fpga.predictions import PredictionWriter
    from arf_fpga.scheduling import Scheduler
    from arf_fpga.windows import WindowWriter

    if check and backend == "model":
        raise ArfError("--check compares another backend with the model; add --backend rtl")
    if predictions and windows and predictions.resolve() == windows.resolve():
        raise ArfError(f"--predictions and --windows both name {windows}; give each its own file")
    request = Request(**options)
    request.protect_inputs(windows)
    request.protect_inputs(predictions)
    with request.open(all_rows=True) as (spec, source), ExitStack() as stack:
        blocks = request.rows(spec, source)
        scheduler = Scheduler(
            label_delay, label_fraction=label_fraction, seed=spec.learner.seed, recency=recency
        )
        predictions_file, windows_file = (
            stack.enter_context(open_text(path, "w", encoding="utf-8", newline="")) if path else None
            for path in (predictions, windows)
        )
        forest = open_backend(backend, spec)
        reference = open_backend("model", spec) if check else None
        evaluation = Evaluation(spec, forest, scheduler=scheduler, reference=reference)
        prediction_writer = (
            PredictionWriter(predictions_file, spec.label.classes) if predictions_file else None
        )
        window_writer = WindowWriter(windows_file, window, forest) if windows_file else None

        watched = sys.stderr.isatty()
        total = min(source.count_rows(), request.limit or sys.maxsize) if watched else None
        progress = stack.enter_context(tqdm(total=total, unit=" rows", leave=False, disable=not watched))
        for labels, predicted in evaluation.run(blocks, window if windows else None):
            progress.update(len(labels))
            for writer in (prediction_writer, window_writer):
                if writer:
                    writer.write(labels, predicted)
        if window_writer:
            window_writer.end_window()
    print_figures(evaluation.summary() | ({"mismatches": 0} if check else {}), as_json)
