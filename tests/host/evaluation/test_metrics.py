"""Accuracy, kappa and the two baselines."""

import numpy as np
import pytest

from arf_fpga.evaluation.metrics import Metrics
from arf_fpga.evaluation.scheduling import Scheduler
from host.evaluation.pieces import pieces


def summarise(labels, predictions, delay=0):
    scheduler, metrics = Scheduler(delay), Metrics("abc")
    for rows in pieces(labels, 3):
        metrics.add(rows.labels, np.array(predictions)[rows.codes[:, 0]], scheduler.schedule(rows))
    return metrics.summary()


def test_metrics_of_a_worked_example():
    summary = summarise([0, 0, 1, -1, 1, 1, 0], [0, 1, 1, 1, 1, 1, 0])
    assert summary.pop("recall") == {"a": 2 / 3, "b": 1, "c": None}
    assert summary == pytest.approx(
        {
            "samples": 7,
            "scored": 6,
            "accuracy": 5 / 6,
            "kappa": 2 / 3,
            "kappa_temporal": 1 / 2,
            "no_change": 4 / 6,
            "majority": 2 / 6,
        }
    )


def test_baselines_wait_for_late_labels_too():
    labels = [0, 1] * 5
    assert summarise(labels, labels)["no_change"] == 0.1
    assert summarise(labels, labels, delay=1)["no_change"] == 0.9


def test_nothing_is_defined_without_labels():
    summary = summarise([-1, -1], [0, 0])
    assert [summary[key] for key in ("scored", "accuracy", "kappa", "kappa_temporal")] == [
        0,
        None,
        None,
        None,
    ]


@pytest.mark.parametrize("classes", [2, 7, 256])
def test_the_majority_is_the_first_of_the_commonest_classes_so_far(classes):
    labels = np.random.default_rng(0).integers(0, classes, 1500)
    scheduler, metrics = Scheduler(), Metrics(range(classes))
    for rows in pieces(labels, 400):
        metrics.add(rows.labels, np.zeros(len(rows.labels), np.uint8), scheduler.schedule(rows))
    commonest = [np.bincount(labels[:row], minlength=1).argmax() for row in range(len(labels))]
    assert metrics.tally().majority_hits == (labels == commonest).sum()
