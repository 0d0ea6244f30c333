import pytest

from arf_hdl import constants as c
from arf_hdl.constants import Action
from arf_hdl.gateware.adwin import Adwin
from arf_hdl.gateware.layouts import ASSESSED
from hdl.gateware.adwin.watching import MEMBER, block, watch
from hdl.gateware.harness import Bench, tiny

LAST_CALM = c.CALM_BLOCKS - 1
CURRENT = {"primed": 1}
DRIFT = {"rose": 1, "drifted": 1}
CONFIRMED = {"warned": 1, "confirmed": 1}
COUNTED = {"drifts": 1}
NARROW, CLEAR = c.DUEL_AFTER_DRIFT, c.DUEL_AFTER_WARNING


def judge(bench, window=CURRENT, /, **alarm):
    """The verdict on an alarm, and the alarm's fields that are not zero afterwards."""
    bench.load("windows", MEMBER, **window)
    bench.load("alarms", MEMBER, **alarm)
    (result,) = watch(bench, [0], first_phase=c.VERDICT_STEP)
    assert result.verdict.only("valid", "member") == (1, MEMBER)
    after = {name: value for name, value in bench.read("alarms", MEMBER).items() if value}
    return *result.verdict.verdict.only("action", "forget"), after


@pytest.fixture(scope="module")
def with_background():
    return Bench(Adwin(tiny()))


@pytest.fixture(scope="module")
def without_background():
    return Bench(Adwin(tiny(background=False)))


@pytest.mark.parametrize(
    ("alarm", "action", "forget", "after"),
    [
        ({}, Action.NONE, 0, {}),
        ({"rose": 1}, Action.START, 0, {"warned": 1, "warnings": 1}),
        ({"rose": 1, "warned": 1, "calm": LAST_CALM}, Action.NONE, 0, {"warned": 1}),
        ({"warned": 1}, Action.NONE, 0, {"warned": 1, "calm": 1}),
        ({"warned": 1, "calm": LAST_CALM}, Action.DROP, 0, {}),
        (CONFIRMED | {"calm": LAST_CALM}, Action.DROP, 0, {}),
        ({"fell": 1}, Action.NONE, 1, {}),
        # What an earlier background tree won does not count for the next.
        (DRIFT | {"duel": CLEAR + 1}, Action.START, 1, CONFIRMED | COUNTED | {"warnings": 1}),
    ],
)
def test_verdicts_with_background_trees(with_background, alarm, action, forget, after):
    assert judge(with_background, **alarm) == (action, forget, after)


@pytest.mark.parametrize(
    ("alarm", "action", "forget", "after"),
    [
        ({"rose": 1}, Action.NONE, 0, {"warned": 1, "warnings": 1}),
        (DRIFT, Action.RESTART, 1, COUNTED),
        (DRIFT | {"warned": 1}, Action.RESTART, 1, COUNTED),
    ],
)
def test_verdicts_without_background_trees(without_background, alarm, action, forget, after):
    assert judge(without_background, **alarm) == (action, forget, after)


@pytest.mark.parametrize("window", [{"primed": 0}, {"primed": 1, "emptying": 1}])
def test_the_cuts_of_a_forgotten_window_do_not_count(with_background, window):
    assert judge(with_background, window, **DRIFT, fell=1) == (Action.NONE, 0, {})


@pytest.mark.parametrize(
    ("alarm", "margin", "waiting", "promoted"),
    [
        (DRIFT | {"warned": 1, "calm": 1}, NARROW, CONFIRMED | COUNTED, COUNTED),
        (CONFIRMED | {"drifts": 1}, NARROW, CONFIRMED | {"drifts": 1, "calm": 1}, {"drifts": 1}),
        ({"warned": 1}, CLEAR, {"warned": 1, "calm": 1}, {"drifts": 1}),
    ],
    ids=["drift", "earlier drift", "warning alone"],
)
def test_a_background_tree_is_promoted_only_beyond_its_margin(
    with_background, alarm, margin, waiting, promoted
):
    for duel in (-c.DUEL_LIMIT, margin):
        expected = Action.NONE, alarm.get("drifted", 0), waiting | {"duel": duel // 2}
        assert judge(with_background, **alarm, duel=duel) == expected
    for duel in (margin + 1, c.DUEL_LIMIT - 1):
        assert judge(with_background, **alarm, duel=duel) == (
            Action.PROMOTE,
            1,
            promoted | {"duel": duel // 2},
        )


def test_a_drift_that_is_counted_empties_the_window_that_showed_it(with_background):
    alarm, counts = {}, []
    for found in (DRIFT, {"rose": 1}, {}, DRIFT):
        _, forget, alarm = judge(with_background, **alarm | found)
        counts.append((alarm["drifts"], forget))
    assert counts == [(1, 1), (1, 0), (1, 0), (2, 1)]


@pytest.mark.parametrize(
    ("erred", "follower", "follower_erred", "change"),
    [
        (1, "rival", 0, 1),
        (0, "rival", 1, -1),
        (1, "rival", 1, 0),
        (0, "rival", 0, 0),
        (1, "neighbour", 0, 0),
        (0, "neighbour", 1, 0),
        (1, "nobody", 0, 0),
    ],
)
def test_the_duel_counts_the_errors_that_the_background_tree_saves(
    with_background, erred, follower, follower_erred, change
):
    bench, lowest, highest = with_background, -c.DUEL_LIMIT, c.DUEL_LIMIT - 1
    voting = {"tree": 2 * MEMBER, "learn": 1, "voting": 1}
    followers = {
        "rival": {"tree": 2 * MEMBER + 1, "learn": 1},
        "neighbour": voting | {"tree": 0},
        "nobody": 0,
    }
    visits = [(voting, erred), (followers[follower], follower_erred)]
    items = [{"op": op, "phase": c.BLOCK - 1, "erred": error} for op, error in visits]
    for duel in (lowest, 0, highest):
        bench.load("alarms", MEMBER, duel=duel)
        bench.pipe(items, [], Adwin.LATENCY, late={"erred": ASSESSED}, spacing=1)
        assert bench.read("alarms", MEMBER).duel == min(max(duel + change, lowest), highest)


@pytest.mark.parametrize(
    ("background", "before", "after", "verdict"),
    [
        (True, 0, c.BLOCK, (Action.START, 1)),
        (False, 0, c.BLOCK, (Action.RESTART, 1)),
        (True, c.BLOCK, 0, (Action.NONE, 1)),
    ],
)
def test_a_sudden_change_is_reported_in_the_next_block(background, before, after, verdict):
    bench = Bench(Adwin(tiny(background=background)))
    results = watch(bench, block(before) * 4 + block(after) * 2)
    verdicts = [result.verdict.verdict.only("action", "forget") for result in results if result.verdict.valid]
    assert verdicts == [(Action.NONE, 0)] * 5 + [verdict]
    assert bench.read("alarms", MEMBER).drifts == (after > before)
