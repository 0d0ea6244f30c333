"""The forest as Python users see it: a river classifier and a scikit-learn estimator, on any backend."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arf_fpga.coding.encoding import Rows
from arf_fpga.data.cells import clean
from arf_fpga.data.memory import Columns, as_column, cells_of, columns_of, default_names
from arf_fpga.data.notes import quietly
from arf_fpga.evaluation.scheduling import Scheduler
from arf_fpga.forest.first_rows import SETTLING_ROWS, FirstRow, rows_of
from arf_fpga.forest.lifecycle import Lifecycle
from arf_fpga.forest.running_forest import RunningForest
from arf_fpga.forest.scikit_tables import (
    labels_of,
    require_a_label_each,
    require_classes,
    scikit_class,
    table_of,
    without_labels,
)
from arf_fpga.forest.table_order import shuffled_passes
from arf_hdl.errors import ArfError


class NotFitted(ArfError, AttributeError):
    """Stands in for scikit-learn's NotFittedError in a program without that library."""


class Forest(Lifecycle):
    """An Adaptive Random Forest on the golden model, the simulated Verilog ("rtl") or a board ("serial").

    Without a `spec`, it infers one from the first rows that it learns. `preset`, `trees`, `seed` and any
    other setting are laid over it. `passes` is how often `fit` goes through its table.

    A row is a dict or a series, matched by name, or a sequence in the order of `spec.features`.
    `label_delay` is the number of rows that are predicted between a row and its label.
    With `recency=False`, no leaf predicts its last label in place of its probabilities.
    `port`, `baud` and `timeout` are a board's, and `xclbin` and `device` those of an Alveo card ("xrt").
    After a reset of the board, load the last checkpoint.
    """

    @property
    def classes(self) -> list[Any]:
        """The user's own labels, in the order of the specification."""
        return self._started().labels.values

    def test_then_train(self, X: Any, y: Any) -> NDArray[Any]:
        """Predict each row and then learn it, unless its label is missing. Return the predictions."""
        labels, running = as_column(y, "y"), self._current()
        columns = columns_of(X, running.names_by_position, running.names) if running else columns_of(X)
        if self._first_rows is not None:
            self._infer_again(self._first_rows, (without_labels(columns, y), labels))
        predictions = self._started().test_then_train(columns, labels)
        self._has_learnt = True
        return predictions

    # river

    def predict_one(self, x: Any) -> Any:
        """None before any class is known."""
        scores, classes = self._scores_and_classes(x)
        return classes[scores.index(max(scores))] if classes else None

    def predict_proba_one(self, x: Any) -> dict[Any, float]:
        """Every class's share of the vote; equal shares before anything is learnt."""
        scores, classes = self._scores_and_classes(x)
        if total := sum(scores):
            return {label: score / total for label, score in zip(classes, scores, strict=False)}
        return {label: 1 / len(classes) for label in classes}

    def learn_one(self, x: Any, y: Any) -> None:
        """Learn a row, unless its label is missing."""
        running = self._running or self._current()
        if running and self._first_rows is None:
            self._has_learnt |= running.learn_row(x, y)
        elif self._first_rows is not None and clean(y) is not None:
            schedule = running or Scheduler(self.label_delay, recency=self.recency)
            row = FirstRow(self._named(x), y, schedule.recency)
            self._first_rows.are_dicts |= isinstance(x, dict)
            self._learn_first([row], lambda running: running.learn_row(x, y))

    def _scores_and_classes(self, x: Any) -> tuple[list[int], list[Any]]:
        if not (running := self._running or self._current()):
            return [], []
        if self._first_rows is None:
            return running.scores_of_row(x), running.labels.values
        try:
            scores = quietly(running.scores_of_row, x)
        except ArfError:  # such as a word in a column that was empty so far; learning the row judges it
            scores = quietly(lambda: running.scores_of_row(running.readable(self._named(x))))
        return scores, running.labels.values

    def _named(self, x: Any) -> dict[str, Any]:
        if type(x) is dict and {str}.issuperset(map(type, x)):  # the usual row, in half the time
            return x.copy()
        return cells_of(x, self._running.names_by_position if self._running else default_names)

    # scikit-learn

    def fit(self, X: Any, y: Any) -> Self:
        """Start afresh, and learn the table in shuffled passes."""
        labels, columns = labels_of(y), None
        if self._given_spec is None:
            columns = without_labels(table_of(X), y)
            require_classes(labels)
        spec = self._inferred_spec(columns, labels) if columns else self._configured_spec()

        def start(backend: str) -> tuple[RunningForest, Iterator[Rows]]:
            running = self._new(spec, backend)
            rows = running.code_table(columns or self._table(X, running), labels)
            return running, shuffled_passes(rows, self.passes, spec.learner.seed)

        if self._is_on_board and self._has_learnt:
            start("model")  # a board has room for one forest, which bad input must not cost
        self.close()
        running, steps = start(self._backend_name)
        self._first_rows, self._is_by_name_only, self._has_learnt = None, False, True
        self._run(running)
        for rows in steps:
            running.learn_rows(rows)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Iterable[Any] | None = None) -> Self:
        """Learn each row once, in order. `classes` declares labels that may not have come yet."""
        labels, running = labels_of(y), self._current()
        if self._first_rows is None:
            columns = self._table(X, self._started())
        else:
            columns = without_labels(self._table(X, running) if running else table_of(X), y)
            require_classes(labels)
        if classes is not None:
            self._declare(as_column(classes, "classes").tolist())

        def learn(running: RunningForest) -> None:
            running.learn_rows(running.code_table(columns, labels))

        if self._first_rows is not None and len(labels) < SETTLING_ROWS:
            require_a_label_each(len(columns[0][1]), len(labels))
            self._learn_first(rows_of(columns, labels), learn)
            return self
        if self._first_rows is not None:
            self._infer_again(self._first_rows, (columns, labels))
        learn(self._started())
        self._has_learnt = True
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row. It changes nothing, and each answer is the same whatever the other rows."""
        best = self._sorted_scores(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's share of the vote, as [row, class], in the order of `classes_`."""
        shares = self._sorted_scores(X).astype(np.float64)
        shares[~shares.any(axis=1)] = 1
        return shares / shares.sum(axis=1, keepdims=True)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy of `predict`, over the rows that have a label."""
        predictions, labels = self.predict(X).tolist(), as_column(y, "y").tolist()
        require_a_label_each(len(predictions), len(labels))
        blank = self._fitted().marks.blank
        weights = np.array([clean(blank(label)) is not None for label in labels], float)
        if not weights.any():
            raise ArfError("y has no labels: every value is missing")
        hits = [clean(label) == clean(answer) for label, answer in zip(labels, predictions, strict=True)]
        return float(np.average(hits, weights=weights if sample_weight is None else weights * sample_weight))

    @property
    def classes_(self) -> NDArray[Any]:
        labels = self._fitted().labels
        return labels.array()[labels.sorted_order()]

    @property
    def n_features_in_(self) -> int:
        return len(self._fitted().names)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        if (names := self._fitted().names) == default_names(len(names)):
            raise AttributeError("the forest's features have no names")
        return np.array(names, object)

    def __sklearn_is_fitted__(self) -> bool:
        return self._has_learnt

    def _fitted(self) -> RunningForest:
        if not self._has_learnt:
            error = scikit_class("NotFittedError", NotFitted)
            raise error("this forest has learnt nothing yet; call fit, partial_fit or learn_one first")
        return self._started()

    def _sorted_scores(self, X: Any) -> NDArray[np.uint32]:
        running = self._fitted()
        return running.scores_of_table(self._table(X, running))[:, running.labels.sorted_order()]

    def _table(self, X: Any, running: RunningForest) -> Columns:
        return table_of(X, running.names_by_position, running.names)
