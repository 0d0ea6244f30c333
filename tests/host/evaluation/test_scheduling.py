import numpy as np
import pytest

from arf_fpga.coding.encoding import Rows
from arf_fpga.evaluation.metrics import Metrics
from arf_fpga.evaluation.scheduling import Scheduler
from arf_hdl.samples import Mode


def pieces(labels, size):
    codes, labels = np.arange(len(labels), dtype=np.uint32)[:, None], np.array(labels, np.int16)
    return [Rows(codes[at : at + size], labels[at : at + size]) for at in range(0, len(labels), size)]


def summarise(labels, predictions, delay=0):
    scheduler, metrics = Scheduler(delay), Metrics("abc")
    for rows in pieces(labels, 3):
        metrics.add(rows.labels, np.array(predictions)[rows.codes[:, 0]], scheduler.schedule(rows))
    return metrics.summary()


@pytest.mark.parametrize("size", [1, 2, 10])
@pytest.mark.parametrize(
    ("delay", "order"),
    [
        (0, "PL0 P1 PL2 PL3 PL4"),
        (1, "P0 P1 L0 P2 P3 L2 P4 L3"),
        (2, "P0 P1 P2 L0 P3 P4 L2"),
        (3, "P0 P1 P2 P3 L0 P4"),
        (9, "P0 P1 P2 P3 P4"),
    ],
)
def test_each_row_is_learnt_after_its_delay(size, delay, order):
    labels, scheduler, steps = [1, -1, 2, 1, 0], Scheduler(delay), []
    for rows in pieces(labels, size):
        for (row,), label, mode in zip(*scheduler.schedule(rows), strict=True):
            steps.append("P" * bool(mode & Mode.PREDICT) + "L" * bool(mode & Mode.LEARN) + str(row))
            assert label == (labels[row] if mode & Mode.LEARN else 0)
            assert bool(mode & Mode.RECENCY) == (delay <= 2)
    assert " ".join(steps) == order


@pytest.mark.parametrize("delay", [0, 5])
def test_the_seed_alone_chooses_the_labels_that_arrive(delay):
    def learnt(seed, size):
        scheduler = Scheduler(delay, label_fraction=0.2, seed=seed)
        batches = [scheduler.schedule(rows) for rows in pieces([1] * 5000, size)]
        return [row for batch in batches for row in batch.codes[batch.modes & Mode.LEARN != 0, 0]]

    assert learnt(0, 5000) == learnt(0, 77) != learnt(1, 77)
    assert len(learnt(0, 77)) == pytest.approx(1000, abs=100)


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
