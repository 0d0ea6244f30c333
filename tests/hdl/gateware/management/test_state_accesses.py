import pytest

from arf_hdl.constants import BLOCK, VERDICT_STEP, Action
from hdl.gateware.harness import decode, encode
from hdl.gateware.management.rest_of_lane import SPLIT, learning, management, run, tokens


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
