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


@pytest.mark.parametrize(
    ("background", "primed", "alarm", "action", "forget", "after"),
    [
        (True, 1, {}, Action.NONE, 0, {}),
        (True, 1, {"rose": 1}, Action.START, 0, {"warned": 1, "warnings": 1}),
        (True, 1, {"rose": 1, "warned": 1, "calm": LAST_CALM}, Action.NONE, 0, {"warned": 1}),
        (True, 1, {"warned": 1}, Action.NONE, 0, {"warned": 1, "calm": 1}),
        (True, 1, {"warned": 1, "calm": LAST_CALM}, Action.DROP, 0, {}),
        (True, 1, {"rose": 1, "drifted": 1, "warned": 1, "calm": 1}, Action.PROMOTE, 1, {"drifts": 1}),
        (True, 1, {"rose": 1, "drifted": 1}, Action.RESTART, 1, {"drifts": 1}),
        (True, 1, {"fell": 1}, Action.NONE, 1, {}),
        (True, 0, {"rose": 1, "drifted": 1, "fell": 1}, Action.NONE, 0, {}),
        (False, 1, {"rose": 1}, Action.NONE, 0, {"warned": 1, "warnings": 1}),
        (False, 1, {"rose": 1, "drifted": 1, "warned": 1}, Action.RESTART, 1, {"drifts": 1}),
    ],
)
def test_verdicts(background, primed, alarm, action, forget, after):
    bench = Bench(Adwin(tiny(background=background)))
    bench.load("windows", MEMBER, primed=primed)
    bench.load("alarms", MEMBER, **alarm)
    (result,) = watch(bench, [0], first_phase=c.VERDICT_STEP)
    assert result.verdict == {"valid": 1, "member": MEMBER, "verdict": {"action": action, "forget": forget}}
    assert {name: value for name, value in bench.read("alarms", MEMBER).items() if value} == after


@pytest.mark.parametrize(
    ("before", "after", "action"), [(0, c.BLOCK, Action.RESTART), (c.BLOCK, 0, Action.NONE)]
)
def test_a_sudden_change_is_reported_in_the_next_block(before, after, action):
    results = watch(Bench(Adwin(tiny())), block(before) * 4 + block(after) * 2)
    verdicts = [result.verdict.verdict.only("action", "forget") for result in results if result.verdict.valid]
    assert verdicts == [(Action.NONE, 0)] * 5 + [(action, 1)]
