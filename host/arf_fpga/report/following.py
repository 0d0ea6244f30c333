"""Follows a run step by step, and writes its page at the end."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any, cast

from arf_boards.boards import Board
from arf_fpga.backends import Backend, open_backend
from arf_fpga.checkpoint import Checkpoint
from arf_fpga.coding.encoding import Rows
from arf_fpga.evaluation.metrics import ratio
from arf_fpga.evaluation.prequential import Evaluation
from arf_fpga.evaluation.scheduling import Scheduler
from arf_fpga.report.page import Run, render_page
from arf_fpga.report.timeline import Timeline
from arf_hdl.spec import MAX_CLASSES, Spec

_RIVER_VISITS = 2560  # of trees in one step, which river makes in a fraction of a second


class Report:
    """`evaluation` and its `scheduler` must be as they are before the run's first step."""

    def __init__(
        self,
        path: Path,
        spec: Spec,
        evaluation: Evaluation,
        scheduler: Scheduler,
        *,
        data: str,
        backend: str,
        board: Board,
        beside_river: bool,
        checkpoint: Checkpoint | None,
    ) -> None:
        self._path, self._evaluation, self._scheduler = path, evaluation, scheduler
        self._data, self._backend, self._board = data, backend, board
        if backend == "rtl":
            # Each stop would drain the pipeline and add to its cycles, so its equal stops in its place.
            twin = Evaluation(spec, open_backend("model", spec), scheduler=deepcopy(scheduler))
            if checkpoint:
                twin.restore(checkpoint)
            self._timeline = Timeline(twin)
            self._followers = [self._timeline]
        else:
            self._timeline, self._followers = Timeline(evaluation), []
        self._river, self._most_rows = None, None
        if beside_river:
            from arf_fpga.report.river_forest import RiverForest

            self._river_forest = RiverForest(spec)
            forest = cast(Backend, self._river_forest)  # which has no state to read or write
            self._river = Timeline(Evaluation(_with_all_classes(spec), forest, scheduler=deepcopy(scheduler)))
            self._followers.append(self._river)
            self._most_rows = max(_RIVER_VISITS // spec.learner.trees, 1)
        self._latest: Rows | None = None
        self._followed_rows = evaluation.rows

    def watch(self, steps: Iterable[Rows]) -> Iterator[Rows]:
        """The same rows. The caller steps through each piece before it takes the next."""
        is_twinned = self._timeline in self._followers
        for rows in steps:
            for piece in [rows] if is_twinned else self._timeline.cut(rows, self._most_rows):
                self._latest = piece
                yield piece
                self._catch_up()

    def finish(self, spec: Spec, figures: dict[str, Any], *, stopped: bool) -> dict[str, Any]:
        """Writes the page. The figures are returned with river's, if it ran."""
        self._catch_up()
        if self._river:
            total = self._river.total()
            figures = figures | {
                "river_accuracy": ratio(total.hits, total.scored),
                "river_seconds": self._river_forest.seconds,
            }
        run = Run(
            data=self._data,
            spec=spec,
            backend=self._backend,
            board=self._board,
            schedule=self._scheduler.record(),
            figures=figures,
            stopped=stopped,
            confusion=self._evaluation.metrics.tally().confusion,
            state=self._evaluation.backend.read_state(),
            timeline=self._timeline,
            river=self._river,
        )
        self._path.write_bytes(render_page(run))
        return figures

    def _catch_up(self) -> None:
        if self._latest is not None and self._evaluation.rows > self._followed_rows:
            self._followed_rows = self._evaluation.rows
            for follower in self._followers:
                follower.feed(self._latest)


def _with_all_classes(spec: Spec) -> Spec:
    """So that river can be scored on any class that the run may yet add."""
    spare = MAX_CLASSES - len(spec.label.classes)
    return spec.with_columns({spec.label.name: {"spare": spare}}) if spec.grow else spec
