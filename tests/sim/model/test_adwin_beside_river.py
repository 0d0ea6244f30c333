"""The model's ADWIN and river's, on the same streams of errors and at the same confidence."""

import numpy as np
import pytest
from numba import njit
from river.drift import ADWIN

from arf_hdl.constants import BLOCK
from arf_sim.model.adwin import watch
from sim.model.models import make_model

DELTAS = [0.01, 0.0001]
HORIZON = 6000  # a change that is missed counts as this late


@njit
def _watch_all(settings, state, errors, detected):
    verdict = state.verdicts[0]
    for now in range(len(errors)):
        watch(settings, state, 0, errors[now], errors[now], now)
        detected[now] = verdict.forget
        if verdict.forget:
            state.windows[0].primed = verdict.forget = 0


def ours(errors, delta):
    """Where the window was cut, for a rise or for a fall."""
    model = make_model(trees=1, background=False, warning_delta=delta, drift_delta=delta)
    detected = np.zeros_like(errors)
    _watch_all(model.settings, model.state, errors, detected)
    return np.flatnonzero(detected)


def rivers(errors, delta):
    adwin, detected = ADWIN(delta), []
    for error in errors.tolist():
        adwin.update(error)
        detected.append(adwin.drift_detected)
    return np.flatnonzero(detected)


@pytest.mark.parametrize("delta", DELTAS)
@pytest.mark.parametrize(("before", "after"), [(0.1, 0.6), (0.2, 0.4), (0.2, 0.3), (0.01, 0.05), (0.4, 0.2)])
def test_a_change_is_found_at_most_a_third_later(before, after, delta):
    random, delays = np.random.default_rng(0), {ours: [], rivers: []}
    for change in random.integers(2000, 3000, 40):
        errors = random.random(change + HORIZON) < np.repeat([before, after], [change, HORIZON])
        for detector, found in delays.items():
            late = detector(errors, delta) - change
            found.append(late[late >= 0].min(initial=HORIZON))
    assert delays[ours].count(HORIZON) <= delays[rivers].count(HORIZON) + 1
    # River has five buckets a row and we have two, so it can cut closer to the change.
    assert 0.9 <= np.mean(delays[ours]) / np.mean(delays[rivers]) <= 4 / 3


@pytest.mark.parametrize("delta", [0.5, *DELTAS])
def test_false_alarms_are_no_more_frequent(delta):
    random, rows = np.random.default_rng(0), 150_000  # longer than the window
    streams = [random.random(rows) < rate for rate in (0.01, 0.1, 0.3, 0.5)]
    our_alarms, river_alarms = (sum(len(found(s, delta)) for s in streams) for found in (ours, rivers))
    assert our_alarms <= river_alarms
    assert our_alarms <= delta * len(streams) * rows / BLOCK
