"""One `run`: from its options to its figures."""

import sys
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from arf_fpga.backends import open_backend
from arf_fpga.checkpoint import Checkpoint
from arf_fpga.cli.request import Request
from arf_fpga.cli.resuming import Resumption
from arf_fpga.cli.run_options import RunOptions
from arf_fpga.cli.stopping import StopRequest
from arf_fpga.data.source import Source
from arf_fpga.encoding import Rows
from arf_fpga.evaluation import Evaluation
from arf_fpga.history import History
from arf_fpga.recording import Recording
from arf_fpga.recovery import Recovering
from arf_fpga.saving import Saver
from arf_fpga.scheduling import Scheduler
from arf_hdl.errors import ArfError, BoardReset
from arf_hdl.spec import Spec

Steps = Generator[Rows, None, None]

_STATUS_OF_SIGNALS = 128  # as shells report them


def run_stream(request: Request, options: RunOptions) -> tuple[dict[str, Any], int]:
    """The figures, and the exit status."""
    options.validate(request)
    with request.open(all_rows=True) as (spec, source), ExitStack() as stack:
        checkpoint = request.checkpoint
        loaded = checkpoint.progress if checkpoint else None
        scheduler = _scheduler(spec, checkpoint, options)
        blocks = request.rows(spec, source)
        recording = Recording(options.predictions, options.windows, loaded)
        history = History(Path(source.name).name, loaded.seen if loaded else ())
        if request.load:
            blocks = Resumption(blocks, history, request.load, request.limit).new_rows(options.start_row)
        stack.enter_context(recording)

        baud = options.baud or (request.board_baud if options.backend == "serial" else None)
        reach = {name: getattr(options, name) for name in ("port", "timeout", "xclbin", "device")}
        forest = open_backend(options.backend, spec, baud=baud, scores=options.check, **reach)
        if isinstance(forest, AbstractContextManager):
            stack.enter_context(forest)
        evaluation = Evaluation(
            spec,
            Recovering(forest) if options.save and options.backend in ("serial", "xrt") else forest,
            scheduler=scheduler,
            reference=open_backend("model", spec) if options.check else None,
            history=history if options.save else None,
        )
        if checkpoint:
            evaluation.restore(checkpoint)
        recording.begin(spec, evaluation.backend, options.window)
        report = options.begin_report(request, source.name, spec, evaluation, scheduler)

        periods = [n for n in (options.windows and options.window, options.save_every) if n]
        pieces = evaluation.steps(blocks, periods)
        steps = _with_progress(
            report.watch(pieces) if report else pieces, source, history.current.rows, request.limit
        )
        stack.callback(steps.close)
        if options.save:
            saver = Saver(options.save, lambda: evaluation.checkpoint(recording.marks()), options.save_every)
            status = _run_and_save(steps, evaluation, recording, saver)
        else:
            status = _run(steps, evaluation, recording)
        figures = evaluation.summary() | ({"mismatches": 0} if options.check else {})
        return report.finish(spec, figures, stopped=status != 0) if report else figures, status


def _run(steps: Steps, evaluation: Evaluation, recording: Recording) -> int:
    try:
        for rows in steps:
            recording.write(rows.labels, evaluation.step(rows))
        evaluation.compare_states()
        recording.end()
    except BoardReset as error:
        raise ArfError(f"{error}\nWith --save FILE, a run outlives a reset.") from None
    return 0


def _run_and_save(steps: Steps, evaluation: Evaluation, recording: Recording, saver: Saver) -> int:
    try:
        with StopRequest() as stop:
            bad_data = _run_until(stop, steps, evaluation, recording, saver)
            steps.close()
            evaluation.compare_states()
            saver.save(evaluation.rows)
            recording.end()
        if bad_data:
            raise bad_data
    except ArfError as error:
        if saver.saved_rows is None:
            raise
        raise ArfError(f"{error}\n{_how_to_continue(saver)}") from None
    if stop.signal is None:
        return 0
    click.echo(f"Stopped. {_how_to_continue(saver)}", err=True)
    return _STATUS_OF_SIGNALS + stop.signal


def _run_until(
    stop: StopRequest, steps: Steps, evaluation: Evaluation, recording: Recording, saver: Saver
) -> ArfError | None:
    """An error in the data is returned: it comes between two steps, so all before it can be saved."""
    while stop.signal is None:
        try:
            rows = next(steps)
        except StopIteration:
            break
        except ArfError as error:
            return error
        recording.write(rows.labels, evaluation.step(rows))
        saver.save_if_due(evaluation.rows)
    return None


def _how_to_continue(saver: Saver) -> str:
    return f"{saver.path} holds the forest after {saver.saved_rows:,} rows; continue it with --load."


def _scheduler(spec: Spec, checkpoint: Checkpoint | None, options: RunOptions) -> Scheduler:
    if checkpoint is None:
        return Scheduler(seed=spec.learner.seed, **options.schedule)
    saved = checkpoint.progress.schedule
    unusual = {
        "label_delay": saved.label_delay > 0 and f"--label-delay {saved.label_delay}",
        "label_fraction": saved.label_fraction < 1 and f"--label-fraction {saved.label_fraction}",
        "recency": not saved.recency and "--no-recency",
    }
    if kept := [option for name, option in unusual.items() if option and name not in options.schedule]:
        click.echo(f"Keeping {' '.join(kept)} from the checkpoint.", err=True)
    return Scheduler.resumed(checkpoint, **options.schedule)


def _with_progress(steps: Iterator[Rows], source: Source, skipped: int, limit: int | None) -> Steps:
    watched = sys.stderr.isatty()
    total = min(source.count_rows(), limit or sys.maxsize) if watched else None
    with tqdm(total=total, initial=skipped, unit=" rows", leave=False, disable=not watched) as progress:
        for rows in steps:
            yield rows
            progress.update(len(rows.labels))
