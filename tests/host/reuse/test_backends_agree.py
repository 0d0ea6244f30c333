"""The generated Verilog against the model, on runs in which trees retire and come back."""

import numpy as np
import pytest

from arf_fpga.backends import open_backend
from arf_fpga.backends.recovery import Recovering
from arf_fpga.virtual_board import VirtualBoard
from arf_sim.model import Model
from arf_sim.rtl import RtlForest
from host.reuse.scenario import agree, recurring_stream, reusing_spec
from tiny_forest import BAUD, BUFFER_BYTES, CLOCK_HZ

ROWS = 12000


@pytest.mark.parametrize(
    "settings",
    [
        {"lanes": 2},
        pytest.param({"trees": 5, "lanes": 3, "delay": 31, "statistics_banks": 2}, marks=pytest.mark.slow),
        pytest.param(
            {"trees": 1, "delay": 0, "hard_votes": True, "queue": 2, "seed": 4}, marks=pytest.mark.slow
        ),
        pytest.param({"trees": 8, "lanes": 8, "delay": 27, "level_nodes": 16}, marks=pytest.mark.slow),
    ],
    ids=["two-lanes", "lanes-and-banks", "one-tree", "a-tree-a-lane"],
)
def test_the_verilog_equals_the_model(settings):
    spec = reusing_spec(**settings)
    agree(open_backend("rtl", spec), spec, recurring_stream(ROWS), cuts=[1, 1, 4097, 4620, 4621, 9200])


def test_a_core_that_no_host_serves_is_a_forest_without_reuse():
    samples = recurring_stream(7000)
    expected = Model(reusing_spec(reuse=False)).process(samples).scores
    for core in (Model, RtlForest):
        np.testing.assert_array_equal(core(reusing_spec(lanes=2)).process(samples).scores, expected)


def test_cycles_rise_by_at_most_half_while_trees_return():
    spec, samples = reusing_spec(lanes=2, reuse_clocks=3.0), recurring_stream(ROWS)
    alone, served = RtlForest(reusing_spec(lanes=2)), open_backend("rtl", spec)
    for backend in (alone, served):
        backend.process(samples)
    assert served.pool_figures()["reused_trees"]
    assert served.core.cycles <= 1.5 * alone.cycles


def test_cycles_include_the_exchanges():
    spec, samples = reusing_spec(lanes=2), recurring_stream(2000)
    alone, served = RtlForest(spec), open_backend("rtl", spec)
    np.testing.assert_array_equal(served.process(samples).scores, alone.process(samples).scores)
    exchanges = len(samples.modes) // 150
    assert 50 * exchanges < served.core.cycles - alone.cycles < spec.learner.reuse_clocks * len(samples.modes)


def test_the_virtual_board_equals_the_model_and_outlives_a_reset():
    spec = reusing_spec(trees=2, depth=4, leaves=16, tests=14)
    samples = recurring_stream(8000)
    with VirtualBoard(spec, clock_hz=CLOCK_HZ, baud=BAUD, buffer_bytes=BUFFER_BYTES) as board:
        with open_backend("serial", spec, port=board.port, baud=BAUD) as forest:
            model = agree(forest, spec, samples, cuts=[5000])
            state, more = forest.read_state(), samples.part(0, 1200)
            recovering = Recovering(forest)
            recovering.write_state(state)
            board.reset()
            np.testing.assert_array_equal(recovering.process(more).scores, model.process(more).scores)
            np.testing.assert_array_equal(recovering.read_state(), model.read_state())
