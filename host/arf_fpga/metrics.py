"""How good the predictions are, beside two baselines that see the same labels at the same time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_fpga.encoding import UNLABELLED
from arf_hdl.samples import Mode, Samples


class Metrics:
    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._rows = 0
        self._confusion = np.zeros((len(classes), len(classes)), np.int64)  # [label, prediction]
        self._learnt = np.zeros(len(classes), np.int64)
        self._last_learnt = 0
        self._no_change_hits = self._majority_hits = 0

    def add(self, labels: NDArray[np.int16], predictions: NDArray[np.uint8], samples: Samples) -> None:
        """Score the next rows, which `samples` predicted."""
        self._rows += len(labels)
        scored = labels != UNLABELLED
        np.add.at(self._confusion, (labels[scored], predictions[scored]), 1)

        learns = (samples.modes & Mode.LEARN) != 0
        learnt = samples.labels[learns]
        learnt_before = (np.cumsum(learns) - learns)[(samples.modes & Mode.PREDICT) != 0]
        # Entry n of each is as things stood after n of these labels.
        last = np.concatenate([[self._last_learnt], learnt])
        counts = np.vstack([self._learnt, learnt[:, None] == np.arange(len(self._classes))]).cumsum(axis=0)
        self._no_change_hits += int((last[learnt_before] == labels).sum())
        self._majority_hits += int((counts.argmax(axis=1)[learnt_before] == labels).sum())
        self._last_learnt, self._learnt = int(last[-1]), counts[-1]

    def summary(self) -> dict[str, Any]:
        """A figure that is undefined, such as the recall of a class that never came, is None."""
        actual, predicted = self._confusion.sum(axis=1), self._confusion.sum(axis=0)
        scored, hits = int(actual.sum()), int(self._confusion.trace())
        chance_hits = float(actual.astype(np.float64) @ predicted) / max(scored, 1)
        recalls = map(ratio, self._confusion.diagonal().tolist(), actual.tolist())
        return {
            "samples": self._rows,
            "scored": scored,
            "accuracy": ratio(hits, scored),
            "kappa": ratio(hits - chance_hits, scored - chance_hits),
            "kappa_temporal": ratio(hits - self._no_change_hits, scored - self._no_change_hits),
            "no_change": ratio(self._no_change_hits, scored),
            "majority": ratio(self._majority_hits, scored),
            "recall": dict(zip(self._classes, recalls, strict=True)),
        }


def accuracy(labels: NDArray[np.int16], predictions: NDArray[np.uint8]) -> float | None:
    return ratio(int((labels == predictions).sum()), int((labels != UNLABELLED).sum()))


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
