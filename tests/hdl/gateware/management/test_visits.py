from itertools import pairwise

import pytest

from arf_hdl.constants import BLOCK
from hdl.gateware.harness import REVISITS
from hdl.gateware.management.rest_of_lane import gaps, job, learning, management, run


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
