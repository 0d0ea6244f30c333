"""When a forest starts on its backend, and from which specification."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arf_fpga.backends import Backend
from arf_fpga.checkpoint import Checkpoint, require_replaceable, require_same_forest
from arf_fpga.data.memory import Columns
from arf_fpga.data.notes import naming_keywords, quietly
from arf_fpga.evaluation.scheduling import Scheduler
from arf_fpga.forest.first_rows import SETTLING_ROWS, FirstRow, FirstRows
from arf_fpga.forest.growing_spec import growing_spec
from arf_fpga.forest.parameters import LINK_OPTIONS, Parameters
from arf_fpga.forest.running_forest import RunningForest, Snapshot
from arf_fpga.specifying.spares import with_spares, with_usual_spares
from arf_hdl.errors import ArfError
from arf_hdl.spec import Spec, configure

_STARTING = Lock()  # a server's threads may all be the first to use a forest that it has unpickled


class NoForestYet(ArfError, AttributeError):
    """A forest without a specification has none of its attributes until it has learnt something."""


class Lifecycle(Parameters):
    """A forest starts when it is made with a specification. A clone or a copy starts when it is first used.

    One without a specification keeps its first rows, and runs on the model until they have settled it.
    """

    def _begin(self) -> None:
        self._running: RunningForest | None = None
        self._unpickled: Snapshot | None = None
        self._first_rows: FirstRows | None = None
        self._has_learnt = False
        self._is_by_name_only = False  # the features are not in the order that the user had them in
        # scikit-learn wants bad parameters refused only by `fit`, but a file's name is worth telling at once.
        if isinstance(self._given_spec, Spec) or str(self._given_spec).endswith(".toml"):
            self._current()

    @property
    def spec(self) -> Spec:
        """As given or inferred, with the classes and categories that have come since."""
        return self._started().spec

    @property
    def backend(self) -> Backend:
        return self._started().backend

    def set_params(self, **parameters: Any) -> Self:
        """A forest that has learnt something goes on as it was, until the next `fit`."""
        super().set_params(**parameters)
        if not self._has_learnt:
            self.close()
            self._running = self._unpickled = self._first_rows = None
            self._is_by_name_only = False
        return self

    @classmethod
    def load(
        cls,
        path: str | PathLike[str],
        backend: str = "model",
        *,
        label_delay: int | None = None,
        recency: bool | None = None,
        passes: int | None = None,
        **options: Any,
    ) -> Self:
        """Continue a checkpoint on any backend. `options` are a board's, or settings such as `lanes`."""
        link = {name: options.pop(name, None) for name in LINK_OPTIONS}
        checkpoint = Checkpoint.load(Path(path))
        spec = configure(checkpoint.spec, **options)
        require_same_forest(checkpoint.spec, spec, Path(path))
        scheduler = Scheduler.resumed(
            checkpoint, label_delay=label_delay, label_fraction=1.0, recency=recency
        )
        schedule = scheduler.record().model_dump(include={"label_delay", "recency"})
        forest = cls(backend=backend, passes=passes, **schedule, **link).set_params(spec=spec)
        forest._run(forest._new(spec, backend, scheduler)).restore(checkpoint)
        forest._has_learnt = True
        return forest

    def save(self, path: str | PathLike[str]) -> None:
        """Write a checkpoint. It may replace an earlier one, but no other file."""
        require_replaceable(Path(path))
        self._started().snapshot().checkpoint.save(Path(path))

    def close(self) -> None:
        """Free a board's port, for another forest or program."""
        if self._running:
            self._running.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        """A search drops each clone unclosed, and the next one needs the board."""
        if getattr(self, "_running", None) and self._is_on_board:
            self.close()

    def __getstate__(self) -> dict[str, Any]:
        saved = self._running.snapshot() if self._running else self._unpickled
        return vars(self) | {"_running": None, "_unpickled": saved, "_settings": dict(self._settings)}

    def _current(self) -> RunningForest | None:
        """None while there is no specification."""
        with _STARTING:
            if self._running:
                return self._running
            if self._unpickled:
                checkpoint, labels, backend = self._unpickled
                running = self._new(checkpoint.spec, backend, Scheduler.resumed(checkpoint))
                running.restore(checkpoint, labels)
                self._run(running)
            elif self._given_spec is not None:
                self._run(self._new(self._configured_spec(), self._backend_name))
            elif self._first_rows is None:
                self._first_rows = FirstRows()
            return self._running

    def _started(self) -> RunningForest:
        if running := self._running or self._current():
            return running
        raise NoForestYet("this forest has no specification yet; let it learn something, or give it one")

    @property
    def _is_on_board(self) -> bool:
        return self._backend_name in ("serial", "xrt")

    def _configured_spec(self) -> Spec:
        if not isinstance(spec := self._given_spec, Spec):
            raise ArfError(
                f"a forest needs a Spec, not a {type(spec).__name__}; get one from infer_spec or Spec.load"
            )
        return spec.with_settings(*self._chosen_settings(spec))

    @naming_keywords()
    def _inferred_spec(self, columns: Columns, labels: NDArray[Any], classes: int = 0) -> Spec:
        """With room for as many `classes` as were declared."""
        if self._is_on_board:
            raise ArfError(
                f"the {self._backend_name} backend needs the specification that its bitstream was built "
                "from; pass Spec.load('forest.toml')"
            )
        spec = growing_spec(columns, labels, *self._chosen_settings(None))
        if self._backend_name == "model":
            return spec
        spec = with_usual_spares(spec)  # gateware cannot grow
        return with_spares(spec, classes=max(spec.label.spare, classes - len(spec.label.classes)))

    def _new(self, spec: Spec, backend: str, scheduler: Scheduler | None = None) -> RunningForest:
        scheduler = scheduler or Scheduler(self.label_delay, recency=self.recency)
        stands_in = backend == "model" != self._backend_name
        link = {} if stands_in else {name: getattr(self, name) for name in LINK_OPTIONS}
        return RunningForest(spec, backend, scheduler, **link)

    def _run(self, running: RunningForest) -> RunningForest:
        running.is_by_name_only = self._is_by_name_only
        self._running, self._unpickled = running, None
        return running

    def _learn_first(self, rows: list[FirstRow], learn: Callable[[RunningForest], Any]) -> None:
        """Keep some of the first rows. `learn` teaches them to the forest, if its specification will do."""
        first = self._first_rows
        assert first is not None
        if self._running and not first.reach_milestone_with(len(rows)):
            try:
                quietly(learn, self._running)
            except ArfError:
                pass  # either another specification takes these rows, or inference says what is wrong
            else:
                first.rows += rows
                return
        self._infer_again(replace(first, rows=first.rows + rows))

    def _infer_again(self, first: FirstRows, table: tuple[Columns, NDArray[Any]] | None = None) -> None:
        """Start afresh, and learn the first rows. A coming `table` settles the specification."""
        kept = first.table(features := [name for name, _ in table[0]] if table else first.features())
        if not features and not table:
            return  # rows without a feature have nothing to teach
        if is_settled := table is not None or len(first.rows) >= SETTLING_ROWS:
            running = self._new(self._inferred_spec(*table or kept, len(first.classes)), self._backend_name)
        else:  # the Verilog takes long to compile for each specification, and gives the same answers
            backend = "model" if self._backend_name == "rtl" else self._backend_name
            running = self._new(quietly(self._inferred_spec, *kept, len(first.classes)), backend)
        quietly(running.adopt_labels, first.classes)
        if first.rows:
            recency = np.array([row.recency for row in first.rows])
            running.learn_rows(quietly(running.code_table, *kept), recency)
            self._has_learnt = True
        self._is_by_name_only = not table and features != first.names()
        self._first_rows = None if is_settled else first
        self._run(running)

    def _declare(self, classes: list[Any]) -> None:
        if self._first_rows is not None:
            self._first_rows.classes = classes
        if self._running:
            quietly(self._running.adopt_labels, classes)
