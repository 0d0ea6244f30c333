"""A test-then-train run of a backend over a stream."""

from collections.abc import Callable, Collection, Iterable, Iterator
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_fpga.backends import Backend
from arf_fpga.checkpoint import Checkpoint
from arf_fpga.checkpoint.manifest import Caller, Outputs, Progress
from arf_fpga.coding.encoding import Rows
from arf_fpga.evaluation.cycles import Clocked, clock_figures
from arf_fpga.evaluation.history import History
from arf_fpga.evaluation.metrics import Metrics
from arf_fpga.evaluation.scheduling import Scheduler
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry
from arf_hdl.samples import Results
from arf_hdl.spec import Spec
from arf_hdl.state.layout import StateLayout

_STEP_ROWS = 4096  # few enough for a lively progress bar, and enough to hide a pipeline's latency


class Evaluation:
    """With a `reference`, any result or final state of the backend's that differs from it is an error.

    Only an evaluation with a `history` can be saved.
    """

    def __init__(
        self,
        spec: Spec,
        backend: Backend,
        *,
        scheduler: Scheduler | None = None,
        reference: Backend | None = None,
        history: History | None = None,
        clock: Callable[[], float] = perf_counter,
    ) -> None:
        self._spec, self.backend, self._reference = spec, backend, reference
        self._scheduler = scheduler or Scheduler()
        self._history, self._clock = history, clock
        self.metrics = Metrics(spec.label.classes)
        self.metrics.follow(spec.label)
        self._seconds = 0.0
        self._loaded: Progress | None = None

    @property
    def rows(self) -> int:
        """Since the forest was fresh."""
        return self.metrics.rows

    @property
    def new_rows(self) -> int:
        return self.rows - (self._loaded.tally.rows if self._loaded else 0)

    def run(self, blocks: Iterable[Rows]) -> Iterator[tuple[NDArray[np.int16], NDArray[np.uint8]]]:
        """Yield the labels and the predictions, some rows at a time."""
        for rows in self.steps(blocks):
            yield rows.labels, self.step(rows)
        self.compare_states()

    def steps(self, blocks: Iterable[Rows], periods: Collection[int] = ()) -> Iterator[Rows]:
        """The rows for each `step`. One ends at every multiple of each of the `periods`."""
        most = getattr(self.backend, "step_rows", None) or _STEP_ROWS
        for block in blocks:
            while len(block.labels):
                rows, block = block.split(min([most, *(n - self.rows % n for n in periods)]))
                yield rows

    def follow(self, spec: Spec) -> None:
        """Take up the values that an encoder has adopted. Only the model can grow to hold more."""
        if spec is self._spec:
            return
        if _code_counts(spec) != _code_counts(self._spec):
            self.backend.grow(spec)  # type: ignore[attr-defined]
        self._spec = spec
        self.metrics.follow(spec.label)

    def step(self, rows: Rows) -> NDArray[np.uint8]:
        samples = self._scheduler.schedule(rows)
        start = self._clock()
        results = self.backend.process(samples)
        self._seconds += self._clock() - start
        if self._reference is not None:
            _compare_results(results, self._reference.process(samples), self.rows)
        self.metrics.add(rows.labels, results.classes, samples)
        if self._history is not None:
            self._history.current.add(rows)
        return results.classes

    def compare_states(self) -> None:
        if self._reference is None:
            return
        layout = StateLayout(Geometry(self._spec))
        state, expected = self.backend.read_state(), self._reference.read_state()
        if difference := layout.first_difference(state[: layout.size], expected[: layout.size]):
            raise ArfError(f"the final state differs: {difference}")
        if not np.array_equal(state, expected):
            raise ArfError("the final pool of trees differs from the model's")

    def restore(self, checkpoint: Checkpoint) -> None:
        """The scheduler and the history are the caller's to restore, since its options bear on them."""
        self._loaded = checkpoint.progress
        self.metrics.restore(self._loaded.tally)
        self._seconds = self._loaded.seconds
        for backend in filter(None, (self.backend, self._reference)):
            backend.write_state(checkpoint.state)

    def checkpoint(self, outputs: Outputs | None = None, caller: Caller | None = None) -> Checkpoint:
        assert self._history is not None
        outputs = outputs or Outputs()
        if self._loaded and not self.new_rows:  # then the earlier run's files are still complete
            outputs = self._loaded.outputs.model_copy(update={key: new for key, new in outputs if new})
        progress = Progress(
            schedule=self._scheduler.record(),
            tally=self.metrics.tally(),
            seconds=self._seconds,
            seen=self._history.records(),
            outputs=outputs,
            caller=caller or Caller(labels=self._loaded.caller.labels if self._loaded else None),
        )
        nothing = Rows(np.empty((0, len(self._spec.features)), np.uint32), np.empty(0, np.int16))
        return Checkpoint(self._spec, self.backend.read_state(), self._scheduler.waiting or nothing, progress)

    def summary(self) -> dict[str, Any]:
        warnings, drifts = self.backend.drift_counts()
        summary = self.metrics.summary() | {
            "drift_warnings": warnings,
            "drifts": drifts,
            **getattr(self.backend, "pool_figures", dict)(),
            "seconds": self._seconds,
        }
        if self._loaded:
            summary["since_load"] = {
                "samples": self.new_rows,
                "accuracy": self.metrics.accuracy_since(self._loaded.tally),
                "seconds": self._seconds - self._loaded.seconds,
            }
        if isinstance(core := getattr(self.backend, "core", self.backend), Clocked):
            summary |= clock_figures(core, self.new_rows)
        return summary


def _code_counts(spec: Spec) -> list[int]:
    return [spec.label.count, *(feature.bits for feature in spec.features)]


def _compare_results(actual: Results, expected: Results, first_row: int) -> None:
    differs = (actual.classes != expected.classes) | (actual.scores != expected.scores).any(axis=1)
    if differs.any():
        row = int(differs.argmax())
        raise ArfError(
            f"row {first_row + row} differs from the model: class {actual.classes[row]} with scores "
            f"{actual.scores[row].tolist()}, not {expected.classes[row]} with {expected.scores[row].tolist()}"
        )
