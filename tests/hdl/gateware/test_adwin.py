from itertools import pairwise
from math import log, log2, sqrt
from random import Random

import pytest
from amaranth import Module, Signal

from arf_hdl import constants as c
from arf_hdl.constants import Action
from arf_hdl.gateware.adwin import Adwin
from arf_hdl.gateware.adwin.cut_test import CutTest
from arf_hdl.gateware.adwin.logarithm import LOG_LATENCY, define_log2
from arf_hdl.gateware.adwin.window import Window
from arf_hdl.gateware.layouts import ASSESSED
from arf_hdl.gateware.parts.pipeline import Pipeline
from hdl.gateware.harness import Bench, tiny

MEMBER = 1


def watch(bench, errors, *, first_phase=0, **op):
    """Visits the member once for each of `errors`."""
    op = {"tree": MEMBER * bench.dut.geometry.sides, "learn": 1, "voting": 1} | op
    items = [{"op": op, "phase": phase, "erred": erred} for phase, erred in enumerate(errors, first_phase)]
    outputs = ["cut", "step"] if isinstance(bench.dut, Window) else ["verdict"]
    return bench.pipe(items, outputs, bench.dut.LATENCY, late={"erred": ASSESSED})


def block(errors):
    return [0] * (c.BLOCK - errors) + [1] * errors


def check_walk(results, history):
    """The cuts of one block must walk the whole of `history`, the errors of each block, from the newest."""
    cuts = [result.cut for result in results if result.step.tested]
    for cut in cuts:
        assert cut.only("blocks", "errors") == (len(history), sum(history))
        assert cut.recent_errors == sum(history[-cut.recent_blocks :])
    sizes = [b - a for a, b in pairwise([0, *(cut.recent_blocks for cut in cuts)])]
    assert sum(sizes) == len(history)
    assert sizes == sorted(sizes) and set(sizes) == {2**row for row in range(len(set(sizes)))}
    assert all(sizes.count(size) <= c.ROW_BUCKETS for size in sizes)
    assert [phase for phase, result in enumerate(results) if result.step.judge] == [c.VERDICT_STEP]


def test_the_window_holds_every_block_since_it_last_forgot():
    bench, rng = Bench(Window(tiny())), Random(0)
    for blocks in (12, 4):
        history = []
        for _ in range(blocks):
            errors = rng.randint(0, c.BLOCK)
            check_walk(watch(bench, block(errors)), history)
            history.append(errors)
        watch(bench, [0], learn=0, voting=0, forget=1)


def test_a_full_window_drops_its_oldest_blocks():
    bench, history = Bench(Window(tiny())), []
    for row in range(c.WINDOW_ROWS):
        buckets = [(row + 1) << row] * c.ROW_BUCKETS
        bench.load("rings", MEMBER * c.WINDOW_ROWS + row, filled=c.ROW_BUCKETS, buckets=buckets)
        history[:0] = [row + 1] * (c.ROW_BUCKETS << row)
    bench.load("windows", MEMBER, primed=1, blocks=len(history), errors=sum(history), block_errors=7)
    watch(bench, block(3))
    check_walk(watch(bench, block(0)), [*history[2**c.WINDOW_ROWS :], 7, 3])


@pytest.mark.parametrize("op", [{"learn": 0}, {"voting": 0}])
def test_predictions_and_background_trees_are_not_watched(op):
    bench = Bench(Window(tiny()))
    before = bench.read("windows", MEMBER)
    assert not any(result.step.judge for result in watch(bench, block(c.BLOCK), **op))
    assert bench.read("windows", MEMBER) == before


def test_logarithms_are_within_two_steps():
    m, p = Module(), Pipeline()
    m.value = Signal(17)
    define_log2(p, "log", m.value)
    p.advance(LOG_LATENCY)
    m.log = p.log
    p.add_to(m)
    values = [*range(1, 70), *Random(0).sample(range(70, 2**17), 60), 2**17 - 1]
    results = Bench(m).pipe([{"value": value} for value in values], ["log"], LOG_LATENCY, spacing=1)
    assert [r.log for r in results] == pytest.approx([2**c.LOG_BITS * log2(v) for v in values], abs=2)


def significance(cut, delta):
    """The rise in the error rate, as a multiple of the bound of Bifet and Gavaldà's ADWIN."""
    samples, recent = cut["blocks"] * c.BLOCK, cut["recent_blocks"] * c.BLOCK
    rate = cut["errors"] / samples
    rise = cut["recent_errors"] / recent - (cut["errors"] - cut["recent_errors"]) / (samples - recent)
    m, d = 1 / recent + 1 / (samples - recent), log(2 * log(samples) / delta)
    return rise / (sqrt(2 * m * rate * (1 - rate) * d) + 2 * m * d / 3)


def random_cut(rng):
    """Of any length and error rate, with a change of about the size that can just be seen."""
    blocks = round(2 * (c.MAX_BLOCKS / 2) ** rng.random())
    recent = rng.choice([1, -1]) * round((blocks - 1) ** rng.random()) % blocks
    rate = rng.choice([0, 1, rng.random(), rng.random() ** 4])
    change = rng.uniform(-3, 3) * sqrt((1 / recent + 1 / (blocks - recent)) / c.BLOCK)
    recent_errors = round(min(max(rate + change, 0), 1) * recent * c.BLOCK)
    errors = recent_errors + round(rate * (blocks - recent) * c.BLOCK)
    return {"blocks": blocks, "errors": errors, "recent_blocks": recent, "recent_errors": recent_errors}


def test_cuts_agree_with_the_floating_point_bound():
    warning, drift, rng = 0.05, 1e-5, Random(0)
    bench = Bench(CutTest(tiny(warning_delta=warning, drift_delta=drift)))
    cuts, outputs = [random_cut(rng) for _ in range(600)], ["rose", "fell", "drifted"]
    results = bench.pipe([{"cut": cut} for cut in cuts], outputs, CutTest.LATENCY, spacing=1)
    for cut, result in zip(cuts, results, strict=True):
        ratios = significance(cut, warning), -significance(cut, warning), significance(cut, drift)
        for name, ratio in zip(outputs, ratios, strict=True):
            assert result[name] == (ratio > 1) or ratio == pytest.approx(1, abs=0.06), (name, cut)
    assert {result.only(*outputs) for result in results} == {(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 0, 1)}


def test_a_cut_with_nothing_older_finds_nothing():
    sizes = [(blocks, errors) for blocks in (1, c.MAX_BLOCKS) for errors in (0, 1, blocks * c.BLOCK)]
    items = [{"cut": {"blocks": b, "errors": e, "recent_blocks": b, "recent_errors": e}} for b, e in sizes]
    results = Bench(CutTest(tiny())).pipe(items, ["rose", "fell", "drifted"], CutTest.LATENCY, spacing=1)
    assert not any(any(result.values()) for result in results)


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
