"""Statistics in a simulated external memory that answers after 100 clocks."""

import numpy as np
import pytest

from arf_hdl.spec import IntegerFeature, configure
from arf_hdl.state.counters import Activity
from arf_sim.model import Model
from arf_sim.rtl import RtlForest
from sim.core.comparing import check, run
from sim.core.scenario import drifting_stream, part, small_spec

# Far more rows than stay on chip, so that most come from the memory.
ROOMY = {"trees": 20, "slots": 8, "level_nodes": 16}


def test_results_and_state_do_not_change():
    spec, samples = small_spec(**ROOMY, lanes=3, statistics_banks=4), drifting_stream(9000)
    model, rtl = check(spec, part(samples, 0, 7000), pieces=2)
    assert rtl.cycles < 7000 * spec.learner.trees

    restored, rest = RtlForest(spec), part(samples, 7000)
    restored.write_state(model.read_state())
    np.testing.assert_array_equal(restored.process(rest).scores, model.process(rest).scores)
    assert model.layout.first_difference(restored.read_state(), model.read_state()) is None


@pytest.mark.slow
def test_the_smallest_forest():
    spec = small_spec(trees=1, depth=1, slots=1, tests=2, delay=0, background=False, statistics_banks=4)
    check(spec, drifting_stream(10000))


@pytest.mark.slow
def test_rows_of_three_beats_hold_the_lanes_back_and_lose_nothing():
    narrow, samples = small_spec(**ROOMY), drifting_stream(4000)
    more = tuple(IntegerFeature(name=f"more{n}", bits=3) for n in range(25))
    spec = narrow.model_copy(update={"features": narrow.features + more})
    spec = configure(
        spec, tests=64, depth=10, level_nodes=64, slots=32, lanes=2, delay=31, statistics_banks=1
    )
    noise = np.random.default_rng(0).integers(0, 8, (4000, len(more)), np.uint32)
    _, rtl = check(spec, samples._replace(codes=np.hstack([samples.codes, noise])), pieces=2)
    assert rtl.activity()[Activity.SPACING] > 4000  # with ten trees a lane, only the outbox can cause that


@pytest.mark.slow
def test_one_lane_of_100_trees_takes_under_four_cycles_a_tree():
    spec, samples = small_spec(**ROOMY | {"trees": 100}, statistics_banks=1), drifting_stream(4000)
    rtl = RtlForest(spec)
    np.testing.assert_array_equal(rtl.process(samples).scores, Model(spec).process(samples).scores)
    assert rtl.cycles < 4 * 100 * 4000


@pytest.mark.slow
@pytest.mark.parametrize(("simulator", "trees"), [("verilator", 5), ("icarus", 2)])
def test_under_stalls_resets_and_unknown_memories(simulator, trees):
    run(small_spec(trees=trees, lanes=2, statistics_banks=2), simulator, MEMORIES="unknown")
