"""The Verilog beside the model: `check` in the compiled loop, and `run` under cocotb."""

from itertools import pairwise

import numpy as np

from arf_sim.cocotb_runner import run_bench
from arf_sim.memory import simulated_key, simulated_verilog
from arf_sim.model import Event, Model
from arf_sim.rtl import RtlForest
from sim.core.scenario import part


def check(spec, samples, pieces=4):
    model, rtl = Model(spec), RtlForest(spec)
    ends = np.linspace(0, len(samples.modes), pieces + 1).astype(int)
    for start, stop in pairwise(ends):
        expected, results = model.process(part(samples, start, stop)), rtl.process(part(samples, start, stop))
        np.testing.assert_array_equal(results.scores, expected.scores)
        np.testing.assert_array_equal(results.classes, expected.classes)
        assert model.layout.first_difference(rtl.read_state(), model.read_state()) is None
    assert rtl.drift_counts() == model.drift_counts()
    assert model.event_counts()[Event.SPLIT]
    return model, rtl


def run(spec, simulator, **env):
    run_bench(
        simulated_key(spec),
        lambda: simulated_verilog(spec),
        top="arf_core",
        simulator=simulator,
        test_module="sim.core.core_bench",
        env={"SPEC": spec.to_toml(), "COCOTB_TEST_FILTER": f"{simulator}_", **env},
    )
