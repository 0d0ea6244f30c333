"""The model's integer choice of a split, against scikit-learn's information gain in floating point."""

from math import log, sqrt

import numpy as np
import pytest
from numba import njit
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

from arf_hdl.constants import GAIN_ONE, LAST_CHECKPOINT
from arf_sim.model.split_engine import choose_test
from sim.model.models import BYTES, make_model, samples


@njit
def compiled_choice(settings, counters, present, weight):
    return choose_test(settings, counters, present, weight)


def random_slot(random, classes, weight):
    """`[class, test]`: the weight that passed two thresholds of each feature, and then the total."""
    labels = random.choice(classes, weight, p=random.dirichlet([3] * classes))
    shifts = random.normal(size=(classes, len(BYTES))) * random.uniform(0, 1.5) * random.random(len(BYTES))
    x = (random.normal(size=(weight, len(BYTES))) + shifts[labels]).repeat(2, axis=1)
    passed = x <= x[random.integers(weight, size=x.shape[1]), range(x.shape[1])]
    return (np.eye(classes, dtype=int)[labels].T @ np.column_stack([passed, [1] * weight])).astype(np.uint8)


def gains_in_bits(counters):
    passed, totals = counters[:, :-1].T.astype(int), counters[:, -1]
    tables = (np.array([left, totals - left]) for left in passed)
    return np.array([mutual_info_score(None, None, contingency=table) for table in tables]) / log(2)


@pytest.mark.parametrize(("classes", "weight", "delta"), [(2, 64, 0.075), (3, 128, 0.01), (6, 256, 0.075)])
def test_the_best_test_is_chosen_once_hoeffdings_bound_allows(classes, weight, delta):
    settings, random = make_model(classes=classes, split_delta=delta).settings, np.random.default_rng(0)
    bound = sqrt(log(1 / delta) / (2 * weight))
    enough_alone = bound if weight >= LAST_CHECKPOINT else 2.5 * bound
    rounding = (classes + 3) / (GAIN_ONE * weight)  # of the tabled logarithms and bounds
    verdicts = []
    for _ in range(80):
        counters = random_slot(random, classes, weight)
        gains = gains_in_bits(counters)
        test = compiled_choice(settings, counters, counters[:, -1] > 0, weight)
        runner_up, best = np.sort(gains.reshape(-1, 2).max(axis=1))[-2:]
        excess = max(best - runner_up - bound, best - enough_alone)
        assert (test >= 0) == (excess > 0) or abs(excess) <= rounding, counters
        assert test < 0 or gains[test] >= best - rounding, counters
        verdicts.append(test >= 0)
    assert 0.1 < np.mean(verdicts) < 0.9


def test_most_roots_split_on_the_feature_that_a_batch_tree_chooses():
    random, agreements = np.random.default_rng(0), []
    for seed in range(40):
        x = random.integers(0, 256, (3000, len(BYTES)))
        y = (x - 127.5) @ np.roll([4, 1, 1, 0], seed) > 0
        model = make_model(background=False, seed=seed)
        model.process(samples(x, y))
        roots = model.state.nodes[:, 0]
        stump = DecisionTreeClassifier(criterion="entropy", max_depth=1, random_state=0).fit(x, y)
        assert roots["branch"].all()
        agreements.append(np.mean(roots["feature"] == stump.tree_.feature[0]))
    # Not all, since a root sees only two random thresholds of each feature.
    assert np.mean(agreements) >= 0.8
