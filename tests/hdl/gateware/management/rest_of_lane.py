"""Plays the rest of a lane around forest management."""

from collections import Counter
from itertools import pairwise

from arf_hdl.constants import BLOCK, VERDICT_STEP
from arf_hdl.gateware.management import ForestManagement
from arf_hdl.state.counters import Activity
from hdl.gateware.harness import Bench, paced, tiny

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
