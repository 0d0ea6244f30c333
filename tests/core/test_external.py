"""Statistics in a simulated external memory."""

import numpy as np
import pytest

from arf_sim.rtl import RtlForest
from core.scenario import drifting_stream, part, small_spec
from core.test_rtl import check


@pytest.mark.parametrize(
    "settings", [{"trees": 20, "lanes": 3, "slots": 8, "level_nodes": 16, "statistics_banks": 4}]
)
def test_results_and_state_do_not_change(settings):
    spec, samples = small_spec(**settings), drifting_stream(9000)
    model, rtl = check(spec, part(samples, 0, 7000), pieces=2)
    print(rtl.cycles / 7000)
    restored = RtlForest(spec)
    restored.write_state(model.read_state())
    rest = part(samples, 7000)
    np.testing.assert_array_equal(restored.process(rest).scores, model.process(rest).scores)
    assert model.layout.first_difference(restored.read_state(), model.read_state()) is None
