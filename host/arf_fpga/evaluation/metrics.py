"""How good the predictions are, beside two baselines that see the same labels at the same time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_fpga.checkpoint.manifest import Tally
from arf_fpga.coding.encoding import UNLABELLED
from arf_fpga.evaluation.scheduling import LEARN, PREDICT
from arf_hdl.samples import Samples
from arf_hdl.spec import Label


class Totals(NamedTuple):
    rows: int
    scored: int
    hits: int
    no_change_hits: int
    majority_hits: int


class Metrics:
    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self.rows = 0
        self._confusion = np.zeros((len(classes), len(classes)), np.int64)  # [label, prediction]
        self._learnt = np.zeros(len(classes), np.int64)
        self._last_learnt = 0
        self._no_change_hits = self._majority_hits = 0

    def follow(self, label: Label) -> None:
        """Take the names that spare classes now have, and make room for all."""
        self._classes, more = label.names, label.count - len(self._learnt)
        self._confusion, self._learnt = np.pad(self._confusion, (0, more)), np.pad(self._learnt, (0, more))

    def add(self, labels: NDArray[np.int16], predictions: NDArray[np.uint8], samples: Samples) -> None:
        """Score the next rows, which `samples` predicted."""
        self.rows += len(labels)
        scored = labels != UNLABELLED
        np.add.at(self._confusion, (labels[scored], predictions[scored]), 1)

        learns = (samples.modes & LEARN) != 0
        learnt = samples.labels[learns]
        learnt_before = (np.cumsum(learns) - learns)[(samples.modes & PREDICT) != 0]
        # Entry n of each is as things stood after n of these labels.
        last = np.concatenate([[self._last_learnt], learnt])
        commonest = self._count(learnt)
        self._no_change_hits += int((last[learnt_before] == labels).sum())
        self._majority_hits += int((commonest[learnt_before] == labels).sum())
        self._last_learnt = int(last[-1])

    def _count(self, learnt: NDArray[np.uint8]) -> NDArray[np.int64]:
        """The commonest class before these labels, and after each."""
        classes, added = len(self._learnt), np.bincount(learnt, minlength=len(self._learnt))
        # The count that each label brings its class to: sorted by class, they go up by one.
        counts = np.empty(len(learnt), np.int64)
        offsets = self._learnt - (added.cumsum() - added)
        counts[learnt.argsort(kind="stable")] = np.arange(1, len(learnt) + 1) + offsets.repeat(added)
        # Counts only rise, so the highest so far is the commonest class's. Of equals, the first class wins.
        before = self._learnt.max() * classes - self._learnt.argmax()
        highest = np.maximum.accumulate(np.append(before, counts * classes - learnt))
        self._learnt = self._learnt + added
        return -highest % classes

    def totals(self) -> Totals:
        scored, hits = int(self._confusion.sum()), int(self._confusion.trace())
        return Totals(self.rows, scored, hits, self._no_change_hits, self._majority_hits)

    def tally(self) -> Tally:
        return Tally(
            rows=self.rows,
            confusion=self._confusion.tolist(),
            learnt=self._learnt.tolist(),
            last_learnt=self._last_learnt,
            no_change_hits=self._no_change_hits,
            majority_hits=self._majority_hits,
        )

    def restore(self, tally: Tally) -> None:
        self.rows, self._confusion = tally.rows, np.array(tally.confusion, np.int64)
        self._learnt, self._last_learnt = np.array(tally.learnt, np.int64), tally.last_learnt
        self._no_change_hits, self._majority_hits = tally.no_change_hits, tally.majority_hits

    def accuracy_since(self, earlier: Tally) -> float | None:
        confusion = self._confusion - np.pad(earlier.confusion, (0, len(self._learnt) - len(earlier.learnt)))
        return ratio(int(confusion.trace()), int(confusion.sum()))

    def summary(self) -> dict[str, Any]:
        """A figure that is undefined, such as the recall of a class that never came, is None."""
        actual, predicted = self._confusion.sum(axis=1), self._confusion.sum(axis=0)
        _, scored, hits, _, _ = self.totals()
        chance_hits = float(actual.astype(np.float64) @ predicted) / max(scored, 1)
        recalls = map(ratio, self._confusion.diagonal().tolist(), actual.tolist())
        return {
            "samples": self.rows,
            "scored": scored,
            "accuracy": ratio(hits, scored),
            "kappa": ratio(hits - chance_hits, scored - chance_hits),
            "kappa_temporal": ratio(hits - self._no_change_hits, scored - self._no_change_hits),
            "no_change": ratio(self._no_change_hits, scored),
            "majority": ratio(self._majority_hits, scored),
            "recall": dict(zip(self._classes, recalls, strict=False)),  # spare classes have no name
        }


def accuracy(labels: NDArray[np.int16], predictions: NDArray[np.uint8]) -> float | None:
    return ratio(int((labels == predictions).sum()), int((labels != UNLABELLED).sum()))


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
