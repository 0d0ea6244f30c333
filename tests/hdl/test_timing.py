import pytest

from hdl.gateware.harness import tiny


def timing(**settings):
    return tiny(**settings).timing


@pytest.mark.parametrize(
    ("trees", "lanes", "revisit"),
    [(1, 1, 2), (2, 1, 2), (3, 1, 3), (4, 1, 4), (5, 1, 5), (100, 1, 5), (10, 5, 2), (10, 4, 3), (10, 3, 4)],
)
def test_with_a_long_delay_revisit_follows_the_members_of_the_fullest_lane(trees, lanes, revisit):
    assert timing(trees=trees, lanes=lanes, delay=31).revisit == revisit


@pytest.mark.parametrize(
    ("depth", "delay", "revisit"),
    [(12, 0, 5), (12, 12, 5), (12, 13, 4), (12, 16, 3), (12, 21, 3), (12, 22, 2), (3, 16, 2), (32, 31, 3)],
)
def test_revisit_is_no_shorter_than_the_round_trip_of_a_decision_can_use(depth, delay, revisit):
    assert timing(trees=1, depth=depth, delay=delay).revisit == revisit


@pytest.mark.parametrize(("trees", "level_clocks", "inference_clocks"), [(2, 2, 7), (3, 2, 7), (4, 3, 11)])
def test_only_lanes_that_forward_have_two_clock_levels(trees, level_clocks, inference_clocks):
    chosen = timing(trees=trees, delay=31)
    assert (chosen.level_clocks, chosen.inference_clocks) == (level_clocks, inference_clocks)


@pytest.mark.parametrize(
    ("lanes", "fan_out", "fan_in"), [(1, 0, 1), (2, 2, 2), (6, 2, 2), (7, 2, 3), (36, 2, 3), (37, 2, 4)]
)
def test_lanes_are_joined_through_registers_in_groups_of_six(lanes, fan_out, fan_in):
    chosen = timing(trees=40, lanes=lanes)
    assert (chosen.fan_out_clocks, chosen.fan_in_clocks) == (fan_out, fan_in)


@pytest.mark.parametrize(("trees", "lanes", "job_queue"), [(5, 1, False), (4, 1, True), (10, 2, True)])
def test_only_a_lone_slow_lane_does_without_a_job_queue(trees, lanes, job_queue):
    assert timing(trees=trees, lanes=lanes, delay=31).job_queue == job_queue
