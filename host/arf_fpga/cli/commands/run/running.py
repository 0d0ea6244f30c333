"""One `run`: from its options to its figures."""

import signal
import sys
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from arf_fpga.backends import Backend, open_backend
from arf_fpga.backends.recovery import Recovering
from arf_fpga.checkpoint import Checkpoint
from arf_fpga.cli.commands.run.options import RunOptions
from arf_fpga.cli.commands.run.resuming import Resumption
from arf_fpga.cli.commands.run.saving import Saver
from arf_fpga.coding.encoding import Encoder, Rows
from arf_fpga.data.source import Source
from arf_fpga.evaluation.history import History
from arf_fpga.evaluation.prequential import Evaluation
from arf_fpga.evaluation.scheduling import Scheduler
from arf_fpga.recording.recorder import Recorder
from arf_fpga.request import Request
from arf_fpga.stopping import StopRequest, exit_status
from arf_hdl.errors import ArfError, BoardReset
from arf_hdl.spec import Spec

Steps = Generator[Rows, None, None]


def run_stream(request: Request, options: RunOptions) -> tuple[dict[str, Any], int]:
    """The figures, and the exit status."""
    options.validate(request)
    with request.open(all_rows=True, live=True) as (spec, source), ExitStack() as stack:
        checkpoint = request.checkpoint
        loaded = checkpoint.progress if checkpoint else None
        scheduler = _scheduler(spec, checkpoint, options)
        if request.grow is None and not (request.spec_file or request.load or request.target):
            spec = spec.with_fields(grow=True)  # nobody has fixed this forest's size
        encoder = Encoder(spec, grow=spec.grow and options.backend == "model")
        blocks = request.rows(spec, source, encoder=encoder)
        recorder = Recorder(options.predictions, options.windows, loaded, force=options.force)
        history = History(Path(source.name).name, loaded.seen if loaded else ())
        if request.load:
            resumption = Resumption(
                blocks, history, request.load, spec, request.limit, live=bool(source.pipe)
            )
            blocks = resumption.new_rows(options.start_row)
        stack.enter_context(recorder)

        forest = _open_forest(spec, request, options)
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
        recorder.begin(spec, evaluation.backend, options.window)
        report = options.begin_report(request, source.name, spec, evaluation, scheduler)

        periods = [n for n in (options.windows and options.window, options.save_every) if n]
        pieces = _following(evaluation.steps(blocks, periods), encoder, evaluation, recorder)
        steps = _with_progress(
            report.watch(pieces) if report else pieces,
            source,
            history.current.rows,
            request.limit,
            options.prints_rows,
        )
        stack.callback(steps.close)
        saver = None
        if options.save:
            saver = Saver(options.save, lambda: evaluation.checkpoint(recorder.marks()), options.save_every)
        status = _run(steps, source, evaluation, recorder, saver)
        figures = evaluation.summary() | ({"mismatches": 0} if options.check else {})
        return report.finish(encoder.spec, figures, stopped=status != 0) if report else figures, status


def _open_forest(spec: Spec, request: Request, options: RunOptions) -> Backend:
    return open_backend(
        options.backend,
        spec,
        scores=options.check,
        port=options.port,
        baud=options.baud or (request.board_baud if options.backend == "serial" else None),
        timeout=options.timeout,
        xclbin=options.xclbin,
        device=options.device,
    )


def _following(steps: Iterator[Rows], encoder: Encoder, evaluation: Evaluation, recorder: Recorder) -> Steps:
    """Before each step, all learn what the spare codes in its rows are called."""
    spec = None
    for rows in steps:
        if encoder.spec is not spec:
            spec = encoder.spec
            evaluation.follow(spec)
            recorder.follow(spec)
        yield rows


def _run(
    steps: Steps, source: Source, evaluation: Evaluation, recorder: Recorder, saver: Saver | None
) -> int:
    try:
        with StopRequest() as stop:
            if source.pipe:
                source.pipe.should_stop = lambda: stop.signal is not None
            bad_data = _run_until(stop, steps, evaluation, recorder, saver)
            steps.close()
            evaluation.compare_states()
            if saver:
                saver.save(evaluation.rows)
            recorder.end()
        if bad_data:
            raise bad_data
    except ArfError as error:
        if saver and saver.saved_rows is not None:
            raise ArfError(f"{error}\n{_how_to_continue(saver)}") from None
        if isinstance(error, BoardReset) and not saver:
            raise ArfError(f"{error}\nWith --save FILE, a run outlives a reset.") from None
        raise
    cause = stop.signal or (signal.SIGPIPE if recorder.has_lost_reader else None)
    if cause is None:
        return 0
    click.echo(f"Stopped. {_how_to_continue(saver)}" if saver else "Stopped.", err=True)
    return exit_status(cause)


def _run_until(
    stop: StopRequest, steps: Steps, evaluation: Evaluation, recorder: Recorder, saver: Saver | None
) -> ArfError | None:
    """An error in the data is returned: it comes between two steps, so all before it can be saved."""
    while stop.signal is None and not recorder.has_lost_reader:
        try:
            rows = next(steps)
        except StopIteration:
            break
        except ArfError as error:
            return error
        recorder.write(rows.labels, evaluation.step(rows))
        if saver:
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


def _with_progress(
    steps: Iterator[Rows], source: Source, skipped: int, limit: int | None, quiet: bool
) -> Steps:
    watched = sys.stderr.isatty() and not quiet
    total = min(source.count_rows(), limit or sys.maxsize) if watched and not source.pipe else None
    with tqdm(total=total, initial=skipped, unit=" rows", leave=False, disable=not watched) as progress:
        for rows in steps:
            yield rows
            progress.update(len(rows.labels))
