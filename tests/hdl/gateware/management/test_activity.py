import pytest

from arf_hdl.state.counters import Activity
from hdl.gateware.management.rest_of_lane import job, learning, management, run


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
