from itertools import pairwise

import pytest

from arf_hdl.constants import BLOCK, VERDICT_STEP, Action
from arf_hdl.gateware.management import ForestManagement
from arf_hdl.gateware.parts.pipeline import REVISIT
from hdl.gateware.harness import Bench, tiny

PLACE = {"level": 1, "index": 1, "pair": 1, "feature": 3, "threshold": 21}
SPLIT = PLACE | {"left_leaf": 2, "right_leaf": 5, "left_label": 1, "right_label": 2}


def management(**settings):
    bench = Bench(ForestManagement(tiny(**settings)))
    bench.drive(last_member=bench.dut.geometry.members - 1)
    return bench


def job(now, learn=1, **fields):
    return {"features": {"now": now}, "learn": learn, **fields}


def learning(first, last):
    return [job(now) for now in range(first, last + 1)]


def run(bench, jobs, *, splits=None, verdict=None, lane_clocks=6, trial_clocks=0):
    """Plays the rest of the lane, and returns the ops, each with its `clock` and the latest sample's `now`.

    `splits[now]` is the tree whose trial that sample begins, and `verdict` is member 1's.
    """
    dut, waiting, ops, inputs, splits = bench.dut, list(jobs), [], {}, splits or {}
    deadline = bench.clock + 50 * (len(jobs) + 5) + trial_clocks
    while waiting or inputs or bench.get(dut.busy):
        assert bench.clock < deadline, "stuck"
        bench.offer(dut.jobs, waiting)
        bench.drive(
            **{"retired": 0, "decision": 0, "undecided": 0, "verdict": 0} | inputs.pop(bench.clock, {})
        )
        bench.tick()
        bench.set(dut.jobs.valid, 0)
        if not bench.get(dut.op.as_value()):
            continue
        op, now, end = bench.get(dut.op), bench.get(dut.features.now), bench.clock + lane_clocks
        op.update(clock=bench.clock, now=now)
        ops.append(op)
        if op.last and op.learn:
            inputs.setdefault(end, {})["retired"] = 1
            if verdict and now == VERDICT_STEP:
                inputs[end]["verdict"] = {"valid": 1, "member": 1, "verdict": verdict}
            if now in splits:
                trial = {"valid": 1, "raised": now % BLOCK}
                for clock in range(end, end + trial_clocks + 1):
                    inputs.setdefault(clock, {})["undecided"] = trial
                inputs[end + trial_clocks]["decision"] = trial | {"tree": splits[now], "split": SPLIT}
    bench.drive(retired=0, decision=0, undecided=0, verdict=0)
    return ops


def tokens(ops):
    return [op for op in ops if not op.descending]


def test_visits_go_member_by_member_and_skip_idle_background_trees():
    bench = management(trees=3)
    bench.load("roles", 0, side=1, background=1)
    bench.load("roles", 1, side=1)
    bench.load("roles", 2, background=1)
    ops = run(bench, [job(7, label=2, recency=1)])
    assert [op.tree for op in ops] == [1, 0, 3, 4, 5]
    assert [op.voting for op in ops] == [1, 0, 1, 1, 0]
    assert [op.first for op in ops] == [1, 0, 0, 0, 0]
    assert [op.last for op in ops] == [0, 0, 0, 1, 0]
    assert {op.only("now", "label", "learn", "recency", "level", "index") for op in ops} == {
        (7, 2, 1, 1, 0, 0)
    }


def test_a_prediction_visits_only_voting_trees():
    bench = management()
    bench.load("roles", 0, side=1, background=1)
    assert [op.only("tree", "learn") for op in run(bench, [job(0, learn=0)])] == [(1, 0), (2, 0)]


def test_a_lane_with_fewer_members_stops_at_its_last():
    bench = management(trees=3, background=False)
    bench.drive(last_member=1)
    assert [op.tree for op in run(bench, learning(0, 1))] == [0, 1, 0, 1]


@pytest.mark.parametrize("learn", [0, 1])
@pytest.mark.parametrize("trees", [1, 2, REVISIT, REVISIT + 1])
def test_a_member_is_revisited_as_soon_as_is_safe(trees, learn):
    ops = run(management(trees=trees), [job(now, learn) for now in range(5)])
    clocks = [op.clock for op in ops if op.tree == 0]
    assert [later - earlier for earlier, later in pairwise(clocks)] == [max(trees, REVISIT)] * 4


def test_a_split_becomes_two_tokens_clear_of_their_trees_visits():
    ops = run(management(trees=1), learning(0, 6), splits={0: 0})
    left, right = tokens(ops)
    child = ("plant", "branch", "level", "index", "leaf", "label")
    assert (left.only(*child), right.only(*child)) == ((1, 1, 2, 2, 2, 1), (1, 0, 2, 3, 5, 2))
    assert left.only("parent", "feature", "threshold") == (1, 3, 21)
    assert [b for a, b in pairwise(ops) if b.clock - a.clock < REVISIT] == [right]


@pytest.mark.parametrize("delay", [0, 1, 4, BLOCK - 1])
@pytest.mark.parametrize(("lane_clocks", "trial_clocks"), [(1, 0), (30, 0), (6, 150)])
def test_a_split_lands_delay_samples_later_however_long_it_takes(delay, lane_clocks, trial_clocks):
    raised = BLOCK - 2  # so that the stamp wraps
    bench, jobs = management(delay=delay), learning(raised - 1, raised + delay + 2)
    ops = run(bench, jobs, splits={raised: 2}, lane_clocks=lane_clocks, trial_clocks=trial_clocks)
    assert [op.only("now", "tree") for op in tokens(ops)] == [(raised + delay, 2)] * 2
    assert ops[ops.index(tokens(ops)[0]) - 1].last


def test_predictions_do_not_bring_a_split_nearer():
    jobs = [job(0), job(1), *[job(2, learn=0)] * 4, job(2), job(3)]
    ops = run(management(trees=1, delay=2), jobs, splits={0: 0})
    assert [op.plant for op in ops] == [0] * 7 + [1, 1, 0]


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
    assert token.only("now", "forget", "plant", "level", "leaf") == (due, forget, len(resets), 0, 0)
    assert [{2 + side: "voting", 3 - side: "background"}[op.tree] for op in ops if op.reset] == resets
    voting = 2 + (side ^ swaps)
    assert [op.tree for op in ops if op.now > due] == [0, voting, *[voting ^ 1] * background_after]
    assert bench.read("verdicts", 1) == {"action": Action.NONE, "forget": 0}


def test_without_background_trees_a_restart_resets_the_voting_tree():
    bench, due = management(delay=3, background=False), VERDICT_STEP + 3
    ops = run(bench, learning(VERDICT_STEP, due + 1), verdict={"action": Action.RESTART, "forget": 1})
    (token,) = tokens(ops)
    assert token.only("now", "tree", "reset", "forget", "plant", "level", "leaf") == (due, 1, 1, 1, 1, 0, 0)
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
