"""Small streams on which other stream learners have failed their users."""

import numpy as np
import pytest

from arf_fpga import Forest, infer_spec
from arf_sim.model import Event
from sim.model.models import BYTES, make_model, samples

either_way = pytest.mark.parametrize("background", [True, False], ids=["background", "no background"])


def random_bytes(random, rows):
    return random.integers(0, 256, (rows, len(BYTES)))


def accuracy(model, x, y):
    return np.mean(model.process(samples(x, y)).classes == y)


def run_flip(model, random, rows, flipped):
    x = random_bytes(random, rows)
    return accuracy(model, x, (x[:, 0] > 127) ^ flipped)


def alarmed_members(model):
    alarms = model.state.alarms
    flags = alarms["warned"] | alarms["confirmed"] | model.state.roles["background"]
    return np.flatnonzero(flags).tolist()


def drifts_in_three_segments(seed, background, label):
    """`[segment, member]`, where `label(x, segment)` gives each segment's concept."""
    random, model, totals = np.random.default_rng(seed), make_model(seed=seed, background=background), []
    for segment in range(3):
        x = random_bytes(random, 1000)
        model.process(samples(x, label(x, segment)))
        totals.append(model.state.alarms["drifts"].copy())
    return np.diff(totals, axis=0, prepend=0)


def another_feature(x, segment):
    return x[:, segment] > 127


def flip_and_back(x, segment):
    return (x[:, 0] > 127) ^ (segment == 1)


@either_way
@pytest.mark.parametrize("seed", range(3))
def test_accuracy_recovers_from_a_label_flip_and_drifts_stop_being_reported(seed, background):
    random, model = np.random.default_rng(seed), make_model(seed=seed, background=background)
    assert run_flip(model, random, 5000, False) > 0.98
    assert model.drift_counts() == (0, 0)
    run_flip(model, random, 1000, True)
    counts = model.drift_counts()
    assert counts[1] == model.geometry.members
    assert run_flip(model, random, 4000, True) > 0.99
    assert model.drift_counts() == counts


@either_way
def test_no_alarm_outlasts_a_label_flip_by_5000_rows(background):
    for seed in range(3):
        random, model = np.random.default_rng(seed), make_model(seed=seed, background=background)
        run_flip(model, random, 5000, False)
        run_flip(model, random, 5000, True)
        assert alarmed_members(model) == []


@either_way
@pytest.mark.parametrize("label", [another_feature, flip_and_back])
def test_a_tree_reports_each_change_once(label, background):
    drifts = np.array([drifts_in_three_segments(seed, background, label) for seed in range(20)])
    assert not drifts[:, 0].any()
    assert drifts.max() == 1
    # A few trees adapt before ADWIN is sure that anything changed.
    assert drifts[:, 1:].mean() > 0.85


@either_way
@pytest.mark.parametrize("limit", [{"depth": 3}, {"leaves": 8}, {"depth": 5, "level_nodes": 2}], ids=str)
def test_trees_at_their_limits_keep_adapting_on_a_long_noisy_stream(limit, background):
    random, model = np.random.default_rng(0), make_model(background=background, **limit)

    def run(rows, feature):
        """Accuracy against the labels without their noise."""
        x = random_bytes(random, rows)
        truth = x[:, feature] > 127
        return np.mean(model.process(samples(x, truth ^ (random.random(rows) < 0.2))).classes == truth)

    run(150_000, 0)  # the clock wraps twice, and ADWIN's window fills
    splits = model.event_counts()[Event.SPLIT]
    before = run(20_000, 0)
    assert model.event_counts()[Event.SPLIT] == splits, "the trees are still growing"
    run(5000, 1)
    after = run(5000, 1)
    assert min(before, after) > 0.95


def test_a_tiny_feature_and_a_huge_one_both_stay_informative():
    x = np.random.default_rng(0).uniform(-1, 1, (10_000, 2))
    y = 2 * (x[:, 0] > 0.2) + (x[:, 1] > -0.3)  # either feature alone gets at most 65% right
    x = [1e-6, 1e9] + x * [1e-7, 1e3]
    predictions = Forest(infer_spec(x, y)).test_then_train(x, y)
    assert np.mean((predictions == y)[5000:]) > 0.98
