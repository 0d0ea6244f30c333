"""Streams that break simple stream learners, with the default forest.

Each floor is two points under what a floating-point study of this kind of learner reached. The large
nominal's is river's figure. Accuracies are means over a few seeds, since one seed moves them by a point.
"""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from arf_fpga import Forest, infer_spec
from arf_hdl.samples import Mode, Samples
from arf_hdl.spec import ordered_float
from arf_sim.model import Model

SEEDS = range(5)


def rule(x):
    return x[:, 0] + 2 * x[:, 1] * x[:, 2] + x[:, 3] / 2 > 0


def base(random, rows=40_000):
    x = random.uniform(-1, 1, (rows, 8))
    return x, rule(x)


def offset(random):
    x, y = base(random)
    return 4000 + 5 * x, y


def huge(random):
    x, y = base(random)
    return 1e9 + x, y


def leaving_its_range(random):
    x, y = offset(random)
    x[10_000:] += 1000
    return x, y


def with_counter_and_timestamp(random):
    x, y = base(random)
    return np.column_stack([x, np.arange(len(y)), 1.7e9 + random.exponential(60, len(y)).cumsum()]), y


def missing(random):
    x, y = base(random)
    return np.where(random.random(x.shape) < 0.2, np.nan, x), y


def wide(random):
    x = random.normal(size=(20_000, 200))
    return x, x[:, random.choice(200, 3, replace=False)].sum(axis=1) > 0


def sparse_bits(random):
    x = (random.random((30_000, 200)) < 0.01).astype(int)
    return x, x[:, random.choice(200, 30, replace=False)].any(axis=1)


def large_nominal(random):
    values, x = random.integers(0, 300, 50_000), random.random((50_000, 3))
    table = pd.DataFrame(x).assign(value=[f"v{value}" for value in values])
    return table, (random.random(300) < 0.5)[values] ^ (x[:, 1] > 0.6)


def recurring(period):
    def stream(random):
        x = random.uniform(-1, 1, (60_000, 12))
        concept = np.arange(len(x)) // period % 3
        return x, np.choose(concept, [rule(x[:, 4 * n :]) for n in range(3)])

    return stream


def accuracy(stream, seed, scored_from):
    x, y = stream(np.random.default_rng(seed))
    predictions = Forest(infer_spec(x, y, seed=seed)).test_then_train(x, y)
    return 100 * (predictions == y)[scored_from:].mean()


@pytest.mark.parametrize(
    ("stream", "scored_from", "floor"),
    [
        (base, 0, 87.2),
        (offset, 0, 87.3),
        (huge, 0, 87.2),
        (leaving_its_range, 10_000, 86.7),
        (with_counter_and_timestamp, 0, 87.0),
        (missing, 0, 76.2),
        (wide, 0, 85.7),
        (sparse_bits, 0, 80.1),
        (large_nominal, 0, 81.0),
        pytest.param(recurring(2000), 30_000, 75.3, id="recurring-2000"),
        pytest.param(recurring(10_000), 30_000, 82.3, id="recurring-10000"),
    ],
)
def test_accuracy(stream, scored_from, floor):
    mean = np.mean([accuracy(stream, seed, scored_from) for seed in SEEDS])
    assert mean >= floor


class NumericModel:
    """The model on numeric features, where a test needs scores or more rows than fit in memory."""

    def __init__(self, x, y, seed=0):
        self.spec = infer_spec(x, y, seed=seed)
        self.model = Model(self.spec)

    def process(self, x, y, mode=Mode.PREDICT | Mode.LEARN | Mode.RECENCY):
        centers, scales = np.array([(feature.center, feature.scale) for feature in self.spec.features]).T
        codes = ordered_float.encode(x, centers, scales)
        return self.model.process(Samples(codes, y.astype(np.uint8), np.full(len(y), mode, np.uint8)))


def test_a_class_of_one_row_in_a_thousand():
    recalls, areas = [], []
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        x, y = random.normal(size=(300_000, 10)), random.random(300_000) < 0.001
        x[y, :3] += 2.5
        classes, scores = NumericModel(x, y, seed).process(x, y)
        recalls.append(100 * classes[y].mean())
        areas.append(100 * roc_auc_score(y, scores[:, 1] / scores.sum(axis=1).clip(1)))
    assert np.mean(recalls) >= 35
    assert np.mean(areas) >= 94.8


def test_classes_in_runs_are_remembered():
    accuracies = []
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        y = np.arange(20_000) // 500 % 4
        x = random.normal(size=(len(y), 8)) + 2.5 * np.eye(4, 8)[y]
        forest = NumericModel(x, y, seed)
        forest.process(x, y)
        y = random.integers(0, 4, 5000)
        x = random.normal(size=(len(y), 8)) + 2.5 * np.eye(4, 8)[y]
        accuracies.append(100 * (forest.process(x, y, Mode.PREDICT).classes == y).mean())
    assert np.mean(accuracies) >= 44.2


@pytest.mark.slow
def test_a_change_after_ten_million_calm_rows():
    random = np.random.default_rng(0)

    def noisy(rows, first_feature):
        x = random.uniform(-1, 1, (rows, 8))
        return x, rule(x[:, first_feature:]) ^ (random.random(rows) < 0.05)

    forest = NumericModel(*noisy(1000, 0))
    for _ in range(100):
        forest.process(*noisy(100_000, 0))
    x, y = noisy(20_000, 4)
    after = 100 * (forest.process(x, y).classes == y).mean()
    assert after >= 81.9
