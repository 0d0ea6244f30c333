"""Whole streams through the compiled Verilog."""

import numpy as np
import pytest

from arf_hdl.constants import CLOCK_BITS
from arf_hdl.samples import Samples
from arf_hdl.spec import BinaryFeature, Label, Spec, configure
from arf_sim.model import Model
from arf_sim.rtl import RtlForest
from sim.core.comparing import check
from sim.core.scenario import drifting_stream, part, small_spec


@pytest.mark.parametrize(
    ("lanes", "split_width"), [(1, 2), (3, 8), pytest.param(10, 4, marks=pytest.mark.slow)]
)
def test_lanes_change_nothing(lanes, split_width):
    check(small_spec(trees=10, lanes=lanes, split_width=split_width), drifting_stream(10000))


@pytest.mark.parametrize(
    "settings",
    [
        {"trees": 1, "depth": 1, "slots": 1, "tests": 2, "delay": 0, "tag_bits": 0, "queue": 2},
        {"trees": 3, "background": False, "delay": 31, "leaves": 4, "tests": 32, "seed": 2**32 - 1},
        {"trees": 2, "tests": 6, "hard_votes": True, "poisson_mean": 1.0, "grace": 16, "delay": 29},
    ],
    ids=["smallest", "no-background", "hard-votes"],
)
def test_extreme_settings(settings):
    check(small_spec(**settings), drifting_stream(10000))


@pytest.mark.parametrize(
    "settings",
    [
        {"trees": 3, "depth": 3, "tests": 2, "delay": 0, "tag_bits": 0, "seed": 2},
        {"trees": 5, "tests": 14, "split_width": 8, "grace": 16, "delay": 3},
        {"trees": 1, "depth": 12, "hard_votes": True, "split_width": 2, "delay": 31},
    ],
    ids=["one-pass", "many-trials", "deep"],
)
def test_a_compact_core_changes_nothing(settings):
    spec, samples = small_spec(queue=1, background=False, **settings), drifting_stream(10000)
    model, _ = check(spec, part(samples, 0, 7000))
    assert model.drift_counts()[1]

    restored = RtlForest(spec)
    restored.write_state(model.read_state())
    rest = part(samples, 7000)
    np.testing.assert_array_equal(restored.process(rest).scores, model.process(rest).scores)
    assert model.layout.first_difference(restored.read_state(), model.read_state()) is None


def test_binary_features_past_the_wrap_of_the_clock_and_the_window():
    rows = 2**CLOCK_BITS + 10000
    random = np.random.default_rng(0)
    codes = random.integers(0, 2, (rows, 11)).astype(np.uint32)
    labels = (codes[:, 0] & codes[:, 9]) ^ (random.random(rows) < 0.1) ^ (np.arange(rows) > rows - 2000)
    features = tuple(BinaryFeature(name=f"bit{n}") for n in range(11))
    spec = configure(
        Spec(features=features, label=Label(name="y", classes=("a", "b"))), trees=4, depth=4, tests=4
    )
    samples = Samples(codes, labels.astype(np.uint8), np.full(rows, 7, np.uint8))

    probe = Model(spec)
    probe.process(part(samples, 0, rows - 2000))
    assert (probe.state.rings["filled"][:, -1] == 1).any() and probe.state.windows["blocks"].max() > 1023
    model, _ = check(spec, samples)
    assert model.drift_counts()[1] >= 4


def test_state_moves_between_backends_and_lanes():
    samples = drifting_stream(7000)
    unbroken = Model(small_spec(trees=10))
    expected = unbroken.process(samples)
    backends = [
        RtlForest(small_spec(trees=10, lanes=1, split_width=2)),
        Model(small_spec(trees=10)),
        RtlForest(small_spec(trees=10, lanes=3, split_width=8)),
    ]
    image, scores = backends[0].read_state(), []
    for backend, (start, stop) in zip(backends, [(0, 3100), (3100, 6111), (6111, None)], strict=True):
        backend.write_state(image)
        scores.append(backend.process(part(samples, start, stop)).scores)
        image = backend.read_state()
    np.testing.assert_array_equal(np.concatenate(scores), expected.scores)
    np.testing.assert_array_equal(image, unbroken.read_state())


def test_the_state_port_waits_for_trials_that_outlast_the_pipeline():
    """Young trees all try their roots at about the same sample."""
    spec, samples = small_spec(trees=10, lanes=1, split_width=2), drifting_stream(80)
    model, rtl, wanted, most = Model(spec), RtlForest(spec), {"schedule": np.arange(20)}, 0
    for start in range(0, 80, 4):
        for backend in (model, rtl):
            backend.process(part(samples, start, start + 4))
        found, expected = (backend.read_rows(wanted)["schedule"]["pending"] for backend in (rtl, model))
        np.testing.assert_array_equal(found, expected)
        most = max(most, expected.sum())
    assert most >= 3
