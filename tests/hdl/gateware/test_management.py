from collections import Counter
from itertools import pairwise

import pytest

from arf_hdl.constants import BLOCK, VERDICT_STEP, Action
from arf_hdl.gateware.management import ForestManagement
from arf_hdl.state.counters import Activity
from hdl.gateware.harness import REVISITS, Bench, decode, encode, paced, tiny

PLACE = {"level": 1, "index": 1, "pair": 1, "feature": 3, "threshold": 21}
SPLIT = PLACE | {"left_leaf": 2, "right_leaf": 5, "left_label": 1, "right_label": 2}


def management(revisit=None, **settings):
    bench = Bench(ForestManagement(paced(revisit, **settings) if revisit else tiny(**settings)))
    bench.drive(last_member=bench.dut.geometry.members - 1)
    bench.tick(2)  # as the core's reset flushes the registers that have none
    bench.spent = Counter()
    return bench


def job(now, learn=1, **fields):
    return {"features": {"now": now}, "learn": learn, **fields}


def learning(first, last):
    return [job(now) for now in range(first, last + 1)]


def run(bench, jobs, *, splits=None, verdict=None, lane_clocks=6, trial_clocks=0):
    """Plays the rest of the lane, and returns the ops, each with its `clock` and the latest sample's `now`.

    `splits[now]` is the tree whose trial that sample begins, and `verdict` is member 1's. Each clock's
    activity is counted in `bench.spent`.
    """
    dut, waiting, ops, inputs, splits = bench.dut, list(jobs), [], {}, splits or {}
    deadline = bench.clock + 50 * (len(jobs) + 5) + trial_clocks
    quiet = 0
    while quiet < 3:  # `busy` and `activity` lag
        quiet = 0 if waiting or inputs or bench.get(dut.busy) else quiet + 1
        assert bench.clock < deadline, "stuck"
        bench.offer(dut.jobs, waiting)
        bench.drive(
            **{"retired": 0, "decision": 0, "undecided": 0, "verdict": 0} | inputs.pop(bench.clock, {})
        )
        bench.tick()
        bench.set(dut.jobs.valid, 0)
        (activity,) = (activity for activity in Activity if bench.get(dut.activity) >> activity & 1)
        bench.spent[activity] += 1
        if not bench.get(dut.op.as_value()):
            continue
        op, now, end = bench.get(dut.op), bench.get(dut.features.now), bench.clock + lane_clocks
        op.update(clock=bench.clock, now=now)
        ops.append(op)
        if op.last and op.learn:
            inputs.setdefault(end, {})["retired"] = 1
            if verdict and now % BLOCK == VERDICT_STEP:
                inputs[end]["verdict"] = {"valid": 1, "member": 1, "verdict": verdict}
            if now in splits:
                trial = {"valid": 1, "raised": now % BLOCK}
                for clock in range(end, end + trial_clocks + 1):
                    inputs.setdefault(clock, {})["undecided"] = trial
                inputs[end + trial_clocks]["decision"] = trial | {"tree": splits[now], "split": SPLIT}
    return ops


def tokens(ops):
    return [op for op in ops if not op.visit]


def gaps(ops):
    return [later.clock - earlier.clock for earlier, later in pairwise(ops)]


def starts(ops):
    return [op for op in ops if op.first]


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
@pytest.mark.parametrize(
    ("revisit", "trees"), [(2, 1), (2, 2), (3, 1), (3, 3), (4, 2), (4, 4), (5, 1), (5, 2), (5, 5), (5, 6)]
)
def test_a_member_is_revisited_as_soon_as_is_safe(revisit, trees, learn):
    ops = run(management(revisit, trees=trees), [job(now, learn) for now in range(BLOCK + 8)])
    first, *rest = gaps([op for op in ops if op.tree == 0])
    # The first learning sample places the frontier, which takes three clocks.
    assert first == max(trees, revisit, 3 * learn)
    assert set(rest) == {max(trees, revisit)}


@pytest.mark.parametrize("revisit", REVISITS)
@pytest.mark.parametrize("backgrounds", [(0, 1), (1, 0), (1, 1)])
def test_no_member_is_revisited_too_soon_when_predictions_skip_background_trees(revisit, backgrounds):
    bench = management(revisit)
    for member, background in enumerate(backgrounds):
        bench.load("roles", member, background=background)
    ops = run(bench, [job(now, learn) for now in range(4) for learn in (0, 0, 1)])
    for member in (0, 1):
        own = [op for op in ops if op.tree // 2 == member]
        assert min(b.clock - a.clock for a, b in pairwise(own) if b.voting) >= revisit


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


def restart(bench):
    bench.pipe([{"restart": 1}], [], 0)


@pytest.mark.parametrize("revisit", [2, 3, 5])
def test_a_state_access_between_any_two_samples_changes_nothing(revisit):
    def history(interrupt):
        bench, ops = management(revisit), []
        for one in learning(VERDICT_STEP - 1, VERDICT_STEP + bench.dut.geometry.delay + 2):
            splits = {VERDICT_STEP - 1: 0, VERDICT_STEP + 1: 2}
            ops += run(bench, [one], splits=splits, verdict={"action": Action.START})
            if interrupt:
                restart(bench)
                bench.read("splits", 1)
        return [op | {"clock": 0} for op in ops]

    undisturbed = history(interrupt=False)
    assert sum(op["store"] for op in undisturbed) == 7
    assert history(interrupt=True) == undisturbed


@pytest.mark.parametrize("revisit", [2, 3, 5])
def test_a_restart_drops_what_was_made_ready_and_follows_the_new_state_and_clock(revisit):
    bench = management(revisit)
    delay, now = bench.dut.geometry.delay, 1000
    assert not tokens(run(bench, learning(0, 2), splits={0: 0}))
    bench.tick(2 * BLOCK)  # landing looks ahead as far as that split
    restart(bench)
    bench.load("schedule", 0)
    bench.load("schedule", 3, pending=1, raised=now - delay)
    bench.load("splits", 3, **SPLIT | {"threshold": 9})
    ops = run(bench, learning(now, now + BLOCK))
    assert [(op.now, op.tree, op.node.value) for op in tokens(ops)] == [(now, 3, 9), (now, 3, 2), (now, 3, 5)]


def test_a_state_op_passes_in_one_clock_and_leaves_the_lane_idle():
    bench, op = management(), {"tree": 3, "level": 2, "index": 1, "store": 1, "node": {"value": 5}}
    results = bench.pipe([{"state_op": op}, {}], ["op", "busy"], 1, spacing=1)
    layout = bench.dut.layouts.op
    assert [r.only("op", "busy") for r in results] == [
        (decode(layout, encode(layout, x)), 0) for x in (op, 0)
    ]


def waits(bench):
    """Leaves out the clocks with no job."""
    return {activity: clocks for activity, clocks in bench.spent.items() if activity != Activity.IMBALANCE}


@pytest.mark.parametrize(("revisit", "trees"), [(2, 1), (3, 1), (3, 2), (5, 2)])
def test_the_clocks_between_close_samples_count_as_spacing(revisit, trees):
    bench = management(revisit, trees=trees)
    run(bench, [job(0, learn=0)] * 10)
    assert waits(bench) == {Activity.VISITS: 10 * trees, Activity.SPACING: 9 * (revisit - trees)}


def test_a_lane_with_no_job_reports_imbalance():
    bench = management()
    bench.tick(2)
    assert bench.get(bench.dut.activity) == 1 << Activity.IMBALANCE


@pytest.mark.parametrize("revisit", [2, 3])
@pytest.mark.parametrize(
    ("slow", "blamed"), [("lane_clocks", Activity.PIPELINE), ("trial_clocks", Activity.SPLIT_ENGINE)]
)
def test_a_wait_is_blamed_on_the_part_that_is_late(revisit, slow, blamed):
    bench = management(revisit, trees=revisit)
    delay = bench.dut.geometry.delay
    ops = run(bench, learning(0, delay + 1), splits={0: 0}, **{slow: 150})
    spent = waits(bench)
    assert sum(spent.values()) == ops[-1].clock - ops[0].clock + 1
    assert spent.pop(Activity.VISITS) == (delay + 2) * revisit
    assert 3 <= spent.pop(Activity.TOKENS) <= 6
    assert spent.pop(blamed) == pytest.approx(150 - delay * revisit, abs=10)
    assert sum(spent.values()) <= 4
