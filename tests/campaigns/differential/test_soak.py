"""Past the wrap of every counter and stamp."""

from functools import partial

import numpy as np
import pytest
from amaranth import Signal

from arf_hdl.constants import MAX_BLOCKS
from arf_hdl.gateware.state_port import cycle_counters
from arf_sim import rtl
from arf_sim.memory import simulated_key
from arf_sim.model import Event, Model
from arf_sim.rtl import RtlForest
from campaigns.differential.streams import random_stream
from sim.core.scenario import small_spec

PARTS, PART_ROWS = 80, 250_000
NEAR_THE_WRAP = 2**32 - 50


@pytest.mark.campaign
def test_past_the_wrap_of_every_counter_in_the_state():
    spec = small_spec(trees=2, depth=4, tests=4, delay=31)
    model, core = Model(spec), RtlForest(spec)
    # These two would take years to get there.
    model.state.alarms["warnings"] = model.state.alarms["drifts"] = NEAR_THE_WRAP
    core.write_state(model.read_state())

    longest_window = 0
    for number in range(PARTS):
        samples = random_stream(spec, PART_ROWS, number, concept_rows=(700, 9000, PART_ROWS)[number % 3])
        if number % 6 == 5:  # so calm that windows fill, and slots lie untouched while their stamps wrap
            samples.labels[:] = samples.codes[:, 0] > 0
        np.testing.assert_array_equal(core.process(samples).scores, model.process(samples).scores)
        assert model.layout.first_difference(core.read_state(), model.read_state()) is None
        longest_window = max(longest_window, model.state.windows["blocks"].max())

    assert longest_window > MAX_BLOCKS // 2
    assert all((model.state.alarms[name] < NEAR_THE_WRAP).all() for name in ("warnings", "drifts"))
    assert all(model.event_counts()[event] for event in (Event.SPLIT, Event.PROMOTION, Event.TAKEOVER))


@pytest.mark.campaign
def test_past_the_wrap_of_the_cycle_counters(monkeypatch):
    """They cannot be written, so a second core has them start near their wrap."""
    spec = small_spec(trees=2, depth=4, tests=4, delay=31)
    plain = RtlForest(spec)
    monkeypatch.setattr(cycle_counters, "Signal", partial(Signal, init=NEAR_THE_WRAP))
    monkeypatch.setattr(rtl, "simulated_key", lambda spec: f"{simulated_key(spec)} from {NEAR_THE_WRAP}")
    wrapping = RtlForest(spec)
    assert set(wrapping.activity().values()) == {NEAR_THE_WRAP}

    samples = random_stream(spec, 20_000, 0)
    np.testing.assert_array_equal(wrapping.process(samples).scores, plain.process(samples).scores)
    counted = {activity: clocks - NEAR_THE_WRAP for activity, clocks in wrapping.activity().items()}
    assert counted == plain.activity()
    assert sum(clocks > 2**32 - NEAR_THE_WRAP for clocks in counted.values()) >= 3
