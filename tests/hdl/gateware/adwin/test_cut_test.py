from math import log, sqrt
from random import Random

import pytest

from arf_hdl import constants as c
from arf_hdl.gateware.adwin.cut_test import CutTest
from hdl.gateware.harness import Bench, tiny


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
