"""The generated Verilog against the model, on runs in which trees retire and come back."""

from itertools import pairwise

import numpy as np
import pytest

from arf_fpga.backends import open_backend
from arf_sim.model import Model
from arf_sim.rtl import RtlForest
from reuse.scenario import recurring_stream, reusing_spec

ROWS = 12000


def agree(backend, spec, samples, cuts=()):
    """Returns the model."""
    model = open_backend("model", spec)
    expected = model.process(samples)
    scores = [backend.process(samples.part(*ends)).scores for ends in pairwise([0, *cuts, None])]
    np.testing.assert_array_equal(np.concatenate(scores), expected.scores)
    state, wanted, layout = backend.read_state(), model.read_state(), model.core.layout
    assert layout.first_difference(state[: layout.size], wanted[: layout.size]) is None
    np.testing.assert_array_equal(state, wanted)
    assert backend.drift_counts() == model.drift_counts()
    figures = backend.pool_figures()
    assert figures == model.pool_figures()
    assert figures["reused_trees"] >= spec.learner.trees and 0 < figures["reuse_rate"] < 1
    return model


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"trees": 5, "lanes": 3, "delay": 31, "statistics_banks": 2},
        pytest.param({"trees": 1, "delay": 0, "hard_votes": True, "queue": 2}, marks=pytest.mark.slow),
        pytest.param({"trees": 8, "lanes": 8, "delay": 27, "level_nodes": 16}, marks=pytest.mark.slow),
    ],
    ids=["one-lane", "lanes-and-banks", "one-tree", "a-tree-a-lane"],
)
def test_the_verilog_equals_the_model(settings):
    spec = reusing_spec(**settings)
    agree(open_backend("rtl", spec), spec, recurring_stream(ROWS), cuts=[1, 1, 4097, 4620, 4621, 9200])


def test_a_core_that_no_host_serves_is_a_forest_without_reuse():
    samples = recurring_stream(7000)
    expected = Model(reusing_spec(reuse=False)).process(samples).scores
    for core in (Model, RtlForest):
        np.testing.assert_array_equal(core(reusing_spec()).process(samples).scores, expected)


def test_cycles_include_the_exchanges():
    spec, samples = reusing_spec(), recurring_stream(2000)
    alone, served = RtlForest(spec), open_backend("rtl", spec)
    np.testing.assert_array_equal(served.process(samples).scores, alone.process(samples).scores)
    exchanges = len(samples.modes) // 150
    assert 50 * exchanges < served.core.cycles - alone.cycles < spec.learner.reuse_clocks * len(samples.modes)
