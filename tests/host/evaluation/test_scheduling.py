"""When each row is predicted, and when it is learnt."""

from types import SimpleNamespace

import pytest

from arf_fpga.evaluation.scheduling import Scheduler
from arf_hdl.samples import Mode
from host.evaluation.pieces import pieces


def step_name(row, mode):
    return "P" * bool(mode & Mode.PREDICT) + "L" * bool(mode & Mode.LEARN) + str(row)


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
            steps.append(step_name(row, mode))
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


@pytest.mark.parametrize(
    ("delay", "order"),
    [(0, "L0 L2 L3 PL4 PL5"), (1, "L0 L2 P4 L3 P5 L4"), (3, "L0 P4 P5 L2"), (5, "P4 P5 L0")],
)
def test_rows_that_waited_in_a_checkpoint_follow_the_new_delay(delay, order):
    first, second = pieces([1, -1, 2, 1, 0, 2], 4)
    saved = SimpleNamespace(
        progress=SimpleNamespace(schedule=Scheduler(4).record()),
        spec=SimpleNamespace(learner=SimpleNamespace(seed=0)),
        waiting=first,
    )
    scheduler = Scheduler.resumed(saved, label_delay=delay)
    codes, _, modes = scheduler.schedule(second)
    assert " ".join(map(step_name, codes[:, 0], modes)) == order
    assert (scheduler.waiting.codes[:, 0].tolist() if delay else []) == list(range(6 - delay, 6))
