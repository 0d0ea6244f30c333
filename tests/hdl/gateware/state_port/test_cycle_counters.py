from random import Random

import pytest

from arf_hdl.gateware.state_port.cycle_counters import CycleCounters
from arf_hdl.state.counters import Activity
from hdl.gateware.harness import Bench, tiny

# Only the whole core can tell back-pressure from imbalance.
REPORTED = [activity for activity in Activity if activity != Activity.BACK_PRESSURE]


def spend(bench, activities, *, full=0, blocked=0):
    """One clock, with an activity or None for each lane."""
    for port, activity in zip(bench.dut.activity, activities, strict=True):
        bench.set(port, 0 if activity is None else 1 << activity)
    bench.drive(full=full, blocked=blocked)
    bench.tick()


def counts(bench):
    for _ in range(8):
        spend(bench, [None] * len(bench.dut.activity))
    return {activity: bench.read("counters", activity).count for activity in Activity}


@pytest.mark.parametrize("lanes", [1, 2, 7])
def test_counters_sum_the_lanes_and_count_a_lack_of_jobs_only_while_the_core_is_full(lanes):
    bench, rng = Bench(CycleCounters(tiny(trees=lanes, lanes=lanes))), Random(0)
    expected = dict.fromkeys(Activity, 0)
    for _ in range(200):
        activities, full, blocked = rng.choices(REPORTED, k=lanes), rng.getrandbits(1), rng.getrandbits(1)
        spend(bench, activities, full=full, blocked=blocked)
        for activity in activities:
            if activity != Activity.IMBALANCE:
                expected[activity] += 1
            elif full:
                expected[Activity.BACK_PRESSURE if blocked else Activity.IMBALANCE] += 1
    assert all(expected.values())
    assert counts(bench) == expected


def test_only_a_reset_clears_the_counters_and_they_answer_for_no_other_region():
    bench = Bench(CycleCounters(tiny()))
    for _ in range(5):
        spend(bench, [Activity.VISITS])
    before = counts(bench)
    assert before[Activity.VISITS] == 5
    bench.load("counters", Activity.VISITS, count=99)
    bench.pipe([{"access": {"valid": 1, "write": 1, "clear": 1}}], [], 0)
    assert counts(bench) == before
    assert bench.read("clock", 0).now == 0

    bench.set(bench.domain.rst, 1)
    bench.tick()
    bench.set(bench.domain.rst, 0)
    assert not any(counts(bench).values())
