"""The forest as Python users see it: their own values in, their own labels out."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from math import isfinite
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from arf_fpga.backends import open_backend
from arf_fpga.checkpoint import Checkpoint, require_replaceable, require_same_forest
from arf_fpga.checkpoint.manifest import Caller, LabelValue
from arf_fpga.data.cells import cleaned, to_number, to_text, to_truth
from arf_fpga.data.memory import MemoryTable, as_column, columns_of, default_names
from arf_fpga.encoding import UNLABELLED, Encoder
from arf_fpga.evaluation import Evaluation
from arf_fpga.history import History
from arf_fpga.scheduling import MOST_OUTSTANDING_LABELS, Scheduler
from arf_fpga.single_row import RowCoder, single_step
from arf_hdl.errors import ArfError, BoardReset
from arf_hdl.samples import Mode
from arf_hdl.spec import Spec, configure

T = TypeVar("T")

_PREDICT, _LEARN = int(Mode.PREDICT), int(Mode.LEARN)  # combining flags is slow beside combining integers
_INPUT_NAME = "test_then_train"  # what `run` calls the rows that a forest has had from Python


class Forest:
    """An Adaptive Random Forest on the golden model, the simulated Verilog ("rtl") or a board ("serial").

    A row is a dict or a series, matched by name, or a sequence in the order of `spec.features`.
    `label_delay` is the number of rows that are predicted between a row and its label.
    With `recency=False`, no leaf predicts its last label in place of its probabilities.
    `port`, `baud` and `timeout` are a board's, and `xclbin` and `device` those of an Alveo card ("xrt").
    After a reset of the board, load the last checkpoint.
    """

    def __init__(
        self,
        spec: Spec,
        backend: str = "model",
        *,
        label_delay: int = 0,
        recency: bool = True,
        port: str | None = None,
        baud: int | None = None,
        timeout: float | None = None,
        xclbin: str | PathLike[str] | None = None,
        device: int | str | None = None,
    ) -> None:
        if not isinstance(spec, Spec):
            raise ArfError(
                f"a forest needs a Spec, not a {type(spec).__name__}; get one from infer_spec or Spec.load"
            )
        self.spec = spec
        self._encoder = Encoder(spec)
        self._scheduler = Scheduler(label_delay, recency=recency)
        self.backend = open_backend(
            backend, spec, port=port, baud=baud, timeout=timeout, xclbin=xclbin, device=device
        )
        self._row = RowCoder(spec, self._encoder, self._names_by_position)
        self._step = single_step(self.backend, self._row.codes)
        self._label_indexes: dict[Any, int] = {}
        self._evaluation = self._evaluate(History(_INPUT_NAME))
        self.classes = _as_values(spec.label.classes)  # until the user's own labels are seen
        self._has_seen_label = False
        self._predictions_since_label = 0
        self._loss: str | None = None

    @classmethod
    def load(
        cls,
        path: str | PathLike[str],
        backend: str = "model",
        *,
        label_delay: int | None = None,
        recency: bool | None = None,
        port: str | None = None,
        baud: int | None = None,
        timeout: float | None = None,
        xclbin: str | PathLike[str] | None = None,
        device: int | str | None = None,
        **hardware: Any,
    ) -> Self:
        """Continue a checkpoint on any backend. Further keywords are hardware settings, such as `lanes`."""
        checkpoint = Checkpoint.load(Path(path))
        progress, spec = checkpoint.progress, configure(checkpoint.spec, **hardware)
        require_same_forest(checkpoint.spec, spec, Path(path))
        scheduler = Scheduler.resumed(
            checkpoint, label_delay=label_delay, label_fraction=1.0, recency=recency
        )
        forest = cls(spec, backend, port=port, baud=baud, timeout=timeout, xclbin=xclbin, device=device)
        forest._scheduler = scheduler
        forest._evaluation = forest._evaluate(History(_INPUT_NAME, progress.seen))
        forest._evaluation.restore(checkpoint)
        if progress.caller.labels is not None:
            forest.classes, forest._has_seen_label = list(progress.caller.labels), True
        forest._predictions_since_label = progress.caller.predictions_since_label
        return forest

    def save(self, path: str | PathLike[str]) -> None:
        """Write a checkpoint. It may replace an earlier one, but no other file."""
        require_replaceable(Path(path))
        labels = list(map(_storable, self.classes, self.spec.label.classes)) if self._has_seen_label else None
        caller = Caller(labels=labels, predictions_since_label=self._predictions_since_label)
        self._unless_lost(self._evaluation.checkpoint, None, caller).save(Path(path))

    def close(self) -> None:
        """Free a board's port, for another forest or program."""
        if isinstance(self.backend, AbstractContextManager):
            self.backend.__exit__(None, None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def test_then_train(self, X: Any, y: Any) -> NDArray[Any]:
        """Predict each row and then learn it, unless its label is missing. Return the predictions."""
        label, labels = self.spec.label.name, as_column(y, "y")
        columns = columns_of(X, self._names_by_position, optional=self._encoder.names)
        table = MemoryTable([*(column for column in columns if column[0] != label), (label, labels)])
        table.skip({*table.columns} - {*self._encoder.names, label})
        blocks = list(self._encoder.read(table))  # all first, so that a bad row leaves the forest as it was
        for value in cleaned(labels.tolist()).values:
            self._adopt_label(value)
        predictions = [self._unless_lost(self._evaluation.step, rows) for rows in blocks]
        self._predictions_since_label = 0
        same_type = len({type(value) for value in self.classes}) == 1
        classes = np.array(self.classes, None if same_type else object)
        return classes[np.concatenate(predictions)] if predictions else classes[:0]

    def predict_one(self, x: Any) -> Any:
        scores = self._predict(x)
        return self.classes[scores.index(max(scores))]

    def predict_proba_one(self, x: Any) -> dict[Any, float]:
        """Every class's share of the vote; equal shares before anything is learnt."""
        scores = self._predict(x)
        total = sum(scores)
        return {
            label: score / total if total else 1 / len(scores)
            for label, score in zip(self.classes, scores, strict=True)
        }

    def learn_one(self, x: Any, y: Any) -> None:
        """Learn a row, unless its label is missing."""
        self._row.code(x)
        if (index := self._adopt_label(y)) != UNLABELLED:
            self._unless_lost(self._step, index, _LEARN | self._scheduler.recency)
            self._predictions_since_label = 0

    def _evaluate(self, history: History) -> Evaluation:
        """Keeps the scores and the place in the stream, so that `run --load` can take over."""
        return Evaluation(self.spec, self.backend, scheduler=self._scheduler, history=history)

    def _predict(self, x: Any) -> list[int]:
        self._row.code(x)
        current = self._predictions_since_label <= MOST_OUTSTANDING_LABELS
        scores = self._unless_lost(self._step, 0, _PREDICT | (self._scheduler.recency if current else 0))
        self._predictions_since_label += 1
        return scores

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

    def _names_by_position(self, width: int) -> Sequence[str]:
        names = self._encoder.names
        if width == len(names):
            return names
        # The array that the specification came from, with its ignored columns, and with or without its label.
        label, columns = self.spec.label.name, self.spec.columns
        original = default_names(len(columns))
        for layout in (original, [name for name in original if name != label][: len(columns) - 1]):
            if len(layout) == width and {*layout, label} == {*columns}:
                return layout
        raise ArfError(f"a row has {width} values, but the specification has {len(names)} features")

    def _adopt_label(self, label: Any) -> int:
        """Return the label's class, and from now on answer with labels like it."""
        if isinstance(label, Hashable) and label in self._label_indexes:
            return self._label_indexes[label]
        index = self._encoder.encode_label(label)
        if index != UNLABELLED:
            self._label_indexes[label] = index
            if not self._has_seen_label:
                self._has_seen_label = True
                texts = self.spec.label.classes
                self.classes = list(texts) if isinstance(label, str) else self.classes
            self.classes[index] = label
        return index


def _storable(label: Any, text: str) -> LabelValue:
    """The label as JSON can hold it, or else the text of its class."""
    value = label.item() if isinstance(label, np.generic) else label
    return value if type(value) in (bool, int, str) or (type(value) is float and isfinite(value)) else text


def _as_values(texts: Sequence[str]) -> list[Any]:
    """Booleans or numbers if all classes are, as a data frame would hold them; otherwise the texts."""
    truths = [to_truth(text) for text in texts]
    if truths in ([False, True], [True, False]):
        return truths
    numbers = [number for text in texts if (number := to_number(text)) is not None and np.isfinite(number)]
    if len(set(numbers)) < len(texts):
        return list(texts)
    whole = all(
        number.is_integer() and to_text(number) == text for number, text in zip(numbers, texts, strict=True)
    )
    return [int(number) for number in numbers] if whole else numbers
