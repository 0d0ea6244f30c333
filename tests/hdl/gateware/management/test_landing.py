from itertools import pairwise

import pytest

from arf_hdl.constants import BLOCK, VERDICT_STEP, Action
from hdl.gateware.harness import REVISITS
from hdl.gateware.management.rest_of_lane import gaps, job, learning, management, run, starts, tokens


@pytest.mark.parametrize("revisit", REVISITS)
def test_a_split_becomes_three_tokens_and_its_tree_rests_after_them(revisit):
    bench = management(revisit, trees=1)
    ops = run(bench, learning(0, bench.dut.geometry.delay + 2), splits={0: 0})
    parent, left, right = tokens(ops)
    fields = ("store", "branch", "plant", "level", "index")
    assert [op.only(*fields) for op in tokens(ops)] == [(1, 1, 0, 1, 1), (1, 0, 1, 2, 2), (1, 0, 1, 2, 3)]
    assert parent.node == {"branch": 1, "feature": 3, "value": 21, "pair": 1}
    assert [(op.node.branch, op.node.value, op.label) for op in (left, right)] == [(0, 2, 1), (0, 5, 2)]
    # The tokens were made ready ahead. They need not wait for the last visit, as they read nothing it writes.
    at = ops.index(parent)
    preparing = 3 if revisit == 2 else 0  # landing cannot get ahead of samples that are as quick as it is
    assert gaps(ops[at - 1 : at + 4]) == [1 + preparing, 1, 1, revisit]


@pytest.mark.parametrize("revisit", REVISITS)
@pytest.mark.parametrize("tree", [0, 2])
def test_a_verdict_or_a_split_keeps_clear_of_the_visits_to_its_member(revisit, tree):
    bench = management(revisit)
    jobs = learning(VERDICT_STEP, VERDICT_STEP + bench.dut.geometry.delay + 3)
    ops = run(bench, jobs, splits={VERDICT_STEP + 1: tree}, verdict={"action": Action.START, "forget": 1})
    assert len(tokens(ops)) == 4
    for member in (0, 1):
        own = [op for op in ops if op.tree // 2 == member]
        assert min(b.clock - a.clock for a, b in pairwise(own) if b.voting or b.forget) >= revisit


@pytest.mark.parametrize("delay", [0, 1, 4, BLOCK - 1])
@pytest.mark.parametrize(("lane_clocks", "trial_clocks"), [(1, 0), (30, 0), (6, 150)])
def test_a_split_lands_delay_samples_later_however_long_it_takes(delay, lane_clocks, trial_clocks):
    raised = BLOCK - 2  # so that the stamp wraps
    bench, jobs = management(delay=delay), learning(raised - 1, raised + delay + 2)
    ops = run(bench, jobs, splits={raised: 2}, lane_clocks=lane_clocks, trial_clocks=trial_clocks)
    assert [op.only("now", "tree") for op in tokens(ops)] == [(raised + delay, 2)] * 3
    assert ops[ops.index(tokens(ops)[0]) - 1].last


def test_predictions_do_not_bring_a_split_nearer():
    jobs = [job(0), job(1), *[job(2, learn=0)] * 4, job(2), job(3)]
    ops = run(management(trees=1, delay=2), jobs, splits={0: 0})
    assert [op.store for op in ops] == [0] * 7 + [1, 1, 1, 0]


def test_splits_that_are_due_together_land_once_in_the_order_of_their_trees():
    bench = management(delay=2)
    for tree, raised in enumerate([3, 4, 3, 3]):
        bench.load("schedule", tree, pending=1, raised=raised)
    ops = run(bench, learning(4, BLOCK + 7))
    assert [op.only("now", "tree") for op in ops if op.branch] == [(5, 0), (5, 2), (5, 3), (6, 1)]


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(
    ("action", "forget", "background", "resets", "swaps", "background_after"),
    [
        (Action.START, 0, 0, ["background"], 0, 1),
        (Action.DROP, 0, 1, [], 0, 0),
        (Action.PROMOTE, 1, 1, [], 1, 0),
        (Action.NONE, 1, 1, [], 0, 1),
    ],
)
def test_a_verdict_lands_delay_samples_later(
    side, action, forget, background, resets, swaps, background_after
):
    bench, due = management(delay=3), VERDICT_STEP + 3
    bench.load("roles", 1, side=side, background=background)
    ops = run(bench, learning(VERDICT_STEP, due + 1), verdict={"action": action, "forget": forget})
    (token,) = tokens(ops)
    assert token.only("now", "forget", "store", "plant", "level") == (
        due,
        forget,
        len(resets),
        len(resets),
        0,
    )
    assert not any(token.node.values())
    assert [{2 + side: "voting", 3 - side: "background"}[op.tree] for op in ops if op.reset] == resets
    voting = 2 + (side ^ swaps)
    assert [op.tree for op in ops if op.now > due] == [0, voting, *[voting ^ 1] * background_after]
    assert bench.read("verdicts", 1) == {"action": Action.NONE, "forget": 0}


def test_without_background_trees_a_restart_resets_the_voting_tree():
    bench, due = management(delay=3, background=False), VERDICT_STEP + 3
    ops = run(bench, learning(VERDICT_STEP, due + 1), verdict={"action": Action.RESTART, "forget": 1})
    (token,) = tokens(ops)
    assert token.only("now", "tree", "reset", "forget", "store", "plant", "level") == (due, 1, 1, 1, 1, 1, 0)
    assert not any(token.node.values())
    assert [op.tree for op in ops if op.now > due] == [0, 1]
    assert bench.read("verdicts", 1) == {"action": Action.NONE, "forget": 0}


@pytest.mark.parametrize(
    ("after_verdict", "tree", "expected"),
    [
        (0, 1, ["split", "reset"]),
        (1, 1, ["reset"]),
        (3, 1, ["reset"]),
        (4, 1, ["reset", "split"]),
        (1, 0, ["reset", "split"]),
    ],
)
def test_a_restart_overrides_or_cancels_the_splits_of_the_tree_it_ends(after_verdict, tree, expected):
    jobs, splits = learning(VERDICT_STEP, VERDICT_STEP + 8), {VERDICT_STEP + after_verdict: tree}
    ops = run(management(delay=3, background=False), jobs, splits=splits, verdict={"action": Action.RESTART})
    assert ["reset" if op.reset else "split" for op in ops if op.reset or op.branch] == expected


@pytest.mark.parametrize(("action", "tree"), [(Action.START, 2), (Action.PROMOTE, 3)])
def test_with_background_trees_a_verdict_cancels_no_split(action, tree):
    bench, raised = management(delay=3), VERDICT_STEP + 1
    bench.load("roles", 1, background=action == Action.PROMOTE)
    ops = run(bench, learning(VERDICT_STEP, raised + 4), splits={raised: tree}, verdict={"action": action})
    assert [op.only("now", "tree") for op in ops if op.branch] == [(raised + 3, tree)]


@pytest.mark.parametrize("revisit", [2, 3])
@pytest.mark.parametrize("after_verdict", [1, "delay", "delay + 1"])
def test_looking_ahead_neither_ends_a_cancellation_early_nor_keeps_it_too_long(revisit, after_verdict):
    bench = management(revisit, background=False)
    delay = bench.dut.geometry.delay
    raised = VERDICT_STEP + {"delay": delay, "delay + 1": delay + 1}.get(after_verdict, after_verdict)
    ops = []
    for jobs in (learning(VERDICT_STEP, VERDICT_STEP), learning(VERDICT_STEP + 1, raised + delay + 1)):
        verdict = {} if ops else {"action": Action.RESTART}
        ops += run(bench, jobs, splits={raised: 1}, verdict=verdict)
    assert [op.now for op in ops if op.reset] == [VERDICT_STEP + delay]
    assert [op.now for op in ops if op.branch] == [raised + delay] * (raised > VERDICT_STEP + delay)
    expired = raised + delay + 1 >= VERDICT_STEP + 2 * delay
    assert bench.read("schedule", 1).cancelled == (not expired)


@pytest.mark.parametrize("revisit", [2, 3])
def test_samples_run_delay_ahead_of_an_undecided_trial_and_no_further(revisit):
    bench = management(revisit)
    delay = bench.dut.geometry.delay
    ops = run(bench, learning(0, delay + 3), splits={1: 2}, trial_clocks=150)
    *before, wait, after = gaps(starts(ops)[1:])
    assert before == [revisit] * delay
    assert wait > 150 - revisit * delay
    assert after == revisit
