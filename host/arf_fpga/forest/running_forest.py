"""One specification on one backend: the user's own values in, their own labels out."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from copy import deepcopy
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from arf_fpga.backends import open_backend
from arf_fpga.checkpoint import Checkpoint
from arf_fpga.checkpoint.manifest import Caller
from arf_fpga.coding.encoding import UNLABELLED, Encoder, Rows
from arf_fpga.data.cells import cleaned
from arf_fpga.data.marks import Marks, with_missing
from arf_fpga.data.memory import Columns, MemoryTable, default_names
from arf_fpga.data.notes import naming_keywords
from arf_fpga.evaluation.history import History
from arf_fpga.evaluation.prequential import Evaluation
from arf_fpga.evaluation.scheduling import MOST_OUTSTANDING_LABELS, Scheduler, join
from arf_fpga.forest.own_labels import OwnLabels
from arf_fpga.forest.scikit_tables import WrongWidth
from arf_fpga.forest.single_row import RowCoder, single_step
from arf_hdl.errors import ArfError, BoardReset
from arf_hdl.samples import Mode, Samples
from arf_hdl.spec import Spec

T = TypeVar("T")

_PREDICT, _LEARN = int(Mode.PREDICT), int(Mode.LEARN)  # combining flags is slow beside combining integers
_INPUT_NAME = "test_then_train"  # what `run` calls the rows that a forest has had from Python


class Snapshot(NamedTuple):
    """What a pickle holds: a checkpoint, and the labels that one cannot."""

    checkpoint: Checkpoint
    labels: OwnLabels
    backend: str


class RunningForest:
    def __init__(self, spec: Spec, backend: str, scheduler: Scheduler, **link: Any) -> None:
        self.backend = open_backend(backend, spec, **link)
        self._backend_name, self.is_by_name_only = backend, False
        self.labels = OwnLabels(spec.label.names)
        self.marks = Marks(spec.reading.missing)
        self.recency = scheduler.recency
        self._scheduler, self._followed = scheduler, spec
        self._lock = Lock()  # threads that predict would otherwise share the row's buffers
        self._start_coding(spec)
        self._evaluation = self._evaluate(History(_INPUT_NAME))
        self._predictions_since_label = 0
        self._loss: str | None = None

    @property
    def spec(self) -> Spec:
        """With the classes and categories that have come since."""
        return self._follow()

    def restore(self, checkpoint: Checkpoint, labels: OwnLabels | None = None) -> None:
        progress = checkpoint.progress
        self._evaluation = self._evaluate(History(_INPUT_NAME, progress.seen))
        self._evaluation.restore(checkpoint)
        self.labels = labels or OwnLabels(self.spec.label.names, progress.caller.labels)
        self._predictions_since_label = progress.caller.predictions_since_label

    def snapshot(self) -> Snapshot:
        self._follow()
        caller = Caller(labels=self.labels.storable(), predictions_since_label=self._predictions_since_label)
        return Snapshot(
            self._unless_lost(self._evaluation.checkpoint, None, caller),
            deepcopy(self.labels),
            self._backend_name,
        )

    def close(self) -> None:
        if isinstance(self.backend, AbstractContextManager):
            self.backend.__exit__(None, None, None)

    def scores_of_row(self, x: Any) -> list[int]:
        """Spare classes come last, and score nothing."""
        with self._lock:
            self._row.code(x)
            current = self._predictions_since_label <= MOST_OUTSTANDING_LABELS
            scores = self._unless_lost(self._step, 0, _PREDICT | self.recency if current else _PREDICT)
            self._predictions_since_label += 1
        return scores

    def readable(self, row: dict[str, Any]) -> dict[str, Any]:
        """The row without the values that would be refused."""
        kept = {}
        for index, name in enumerate(self.names):
            with suppress(ArfError):
                self._encoder.read_cell(index, row.get(name))
                kept[name] = row.get(name)
        return kept

    def learn_row(self, x: Any, y: Any) -> bool:
        """False if the label is missing."""
        with self._lock:
            self._row.code(x)
            try:
                index = self.labels.indexes[y]
            except (KeyError, TypeError):
                if (index := self.adopt_label(y)) == UNLABELLED:
                    return False
            self._unless_lost(self._step, index, _LEARN | self.recency)
            self._predictions_since_label = 0
        return True

    def test_then_train(self, columns: Columns, labels: NDArray[Any]) -> NDArray[Any]:
        predictions = [self._unless_lost(self._evaluation.step, rows) for rows in self._code(columns, labels)]
        self._predictions_since_label = 0
        classes = self.labels.array()
        return classes[np.concatenate(predictions)] if predictions else classes[:0]

    def scores_of_table(self, columns: Columns) -> NDArray[np.uint32]:
        """As [row, class]. Without recency, since a leaf's last label says nothing of rows in any order."""
        with self._lock, self._encoder.without_adopting():
            blocks = self._code(columns, np.full(len(columns[0][1]), None))
        scores = [self._process(Rows(codes, np.zeros(len(codes), np.int16)), _PREDICT) for codes, _ in blocks]
        return np.concatenate(scores)[:, : len(self.labels.values)]

    def code_table(self, columns: Columns, labels: NDArray[Any]) -> Rows:
        return join(*self._code(columns, labels))

    def learn_rows(self, rows: Rows, recency: Any = 0) -> None:
        """In order, passing over those with no label. `recency` is the bit of all rows, or of each."""
        self._process(rows, np.where(rows.labels == UNLABELLED, 0, _LEARN | recency))
        self._predictions_since_label = 0

    @naming_keywords()
    def adopt_label(self, label: Any) -> int:
        """Return the label's class, and from now on answer with labels like it."""
        if (index := self._encoder.encode_label(self.marks.blank(label))) != UNLABELLED:
            self._follow()
            self.labels.adopt(index, label)
        return index

    def adopt_labels(self, labels: Iterable[Any]) -> None:
        for label in labels:
            self.adopt_label(label)

    def names_by_position(self, width: int) -> Sequence[str]:
        if self.is_by_name_only:
            raise ArfError("this forest took its features from dicts, so give it dicts or a data frame")
        if width == len(self.names):
            return self.names
        # The array that the specification came from, with its ignored columns, and with or without its label.
        label, columns = self._followed.label.name, self._followed.columns
        original = default_names(len(columns))
        for layout in (original, [name for name in original if name != label][: len(columns) - 1]):
            if len(layout) == width and {*layout, label} == {*columns}:
                return layout
        raise WrongWidth(width, len(self.names))

    def _start_coding(self, spec: Spec) -> None:
        self._encoder = Encoder(spec, grow=spec.grow and self._backend_name == "model")
        self.names = self._encoder.names
        self._row = RowCoder(spec, self._encoder, self.names_by_position, self._follow)
        self._step = single_step(self.backend, self._row.codes)

    @naming_keywords()
    def _code(self, columns: Columns, labels: NDArray[Any]) -> list[Rows]:
        """All rows at once, so that a bad one is refused before any is learnt."""
        label = self._followed.label.name
        table = MemoryTable([*(column for column in columns if column[0] != label), (label, labels)])
        before = self._follow()
        try:
            blocks = list(self._encoder.read(with_missing(table, self.marks.texts)))
        except ArfError:
            self._start_coding(before)  # gives back the spare codes that these rows took
            raise
        self._follow()
        is_plain = labels.dtype.kind in "biuf"
        self.adopt_labels(np.unique(labels).tolist() if is_plain else cleaned(labels.tolist()).values)
        return blocks

    def _process(self, rows: Rows, modes: Any) -> NDArray[np.uint32]:
        modes = np.full(len(rows.labels), modes, np.uint8)
        if not modes.all():
            rows, modes = Rows(rows.codes[modes > 0], rows.labels[modes > 0]), modes[modes > 0]
        samples = Samples(rows.codes, rows.labels.astype(np.uint8), modes)
        return self._unless_lost(self.backend.process, samples).scores

    def _follow(self) -> Spec:
        """Take up the values that the encoder has adopted, for which the model may have to grow."""
        if (spec := self._encoder.spec) is not self._followed:
            self._followed = spec
            self._evaluation.follow(spec)
            self._step = single_step(self.backend, self._row.codes)
            self.labels.follow(spec.label.names)
        return spec

    def _evaluate(self, history: History) -> Evaluation:
        """Keeps the scores and the place in the stream, so that `run --load` can take over."""
        return Evaluation(self._followed, self.backend, scheduler=self._scheduler, history=history)

    def _unless_lost(self, call: Callable[..., T], *arguments: Any) -> T:
        """A reset leaves a fresh forest on the board, which must not pass for this one, or be saved as it."""
        if self._loss:
            raise BoardReset(self._loss)
        try:
            return call(*arguments)
        except BoardReset as error:
            self._loss = str(error)
            self.close()
            raise
