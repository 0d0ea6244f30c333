"""A test-then-train run of a backend over a stream."""

from collections.abc import Callable, Iterable, Iterator
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_fpga.backends import Backend
from arf_fpga.cycles import Clocked, clock_figures
from arf_fpga.encoding import Rows
from arf_fpga.metrics import Metrics
from arf_fpga.scheduling import Scheduler
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry
from arf_hdl.samples import Results
from arf_hdl.spec import Spec
from arf_hdl.state_layout import StateLayout

_STEP_ROWS = 4096  # few enough for a lively progress bar, and enough to hide a pipeline's latency


class Evaluation:
    """With a `reference`, any result or final state of the backend's that differs from it is an error."""

    def __init__(
        self,
        spec: Spec,
        backend: Backend,
        *,
        scheduler: Scheduler | None = None,
        reference: Backend | None = None,
        clock: Callable[[], float] = perf_counter,
    ) -> None:
        self._spec, self._backend, self._reference = spec, backend, reference
        self._scheduler = scheduler or Scheduler()
        self._clock = clock
        self._metrics = Metrics(spec.label.classes)
        self._rows = 0
        self._seconds = 0.0

    def run(
        self, blocks: Iterable[Rows], window: int | None = None
    ) -> Iterator[tuple[NDArray[np.int16], NDArray[np.uint8]]]:
        """Yield the labels and the predictions, some rows at a time, pausing after every `window` rows."""
        for codes, labels in blocks:
            while len(labels):
                size = min(_STEP_ROWS, window - self._rows % window) if window else _STEP_ROWS
                rows, codes, labels = Rows(codes[:size], labels[:size]), codes[size:], labels[size:]
                yield rows.labels, self._step(rows)
        if self._reference is not None:
            layout = StateLayout(Geometry(self._spec))
            if difference := layout.first_difference(
                self._backend.read_state(), self._reference.read_state()
            ):
                raise ArfError(f"the final state differs: {difference}")

    def summary(self) -> dict[str, Any]:
        warnings, drifts = self._backend.drift_counts()
        summary = self._metrics.summary() | {
            "drift_warnings": warnings,
            "drifts": drifts,
            "seconds": self._seconds,
        }
        if isinstance(self._backend, Clocked):
            summary |= clock_figures(self._backend, self._rows)
        return summary

    def _step(self, rows: Rows) -> NDArray[np.uint8]:
        samples = self._scheduler.schedule(rows)
        start = self._clock()
        results = self._backend.process(samples)
        self._seconds += self._clock() - start
        if self._reference is not None:
            _compare_results(results, self._reference.process(samples), self._rows)
        self._metrics.add(rows.labels, results.classes, samples)
        self._rows += len(rows.labels)
        return results.classes


def _compare_results(actual: Results, expected: Results, first_row: int) -> None:
    differs = (actual.classes != expected.classes) | (actual.scores != expected.scores).any(axis=1)
    if differs.any():
        row = int(differs.argmax())
        raise ArfError(
            f"row {first_row + row} differs from the model: class {actual.classes[row]} with scores "
            f"{actual.scores[row].tolist()}, not {expected.classes[row]} with {expected.scores[row].tolist()}"
        )
