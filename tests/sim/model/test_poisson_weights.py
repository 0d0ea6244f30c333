"""The weights of online bagging, against scipy's distribution and its test of independence."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from numba import njit
from scipy import stats

from arf_hdl.constants import MAX_WEIGHT, POISSON_BITS, poisson_weights
from arf_sim.model.bagging import next_word, poisson_weight
from sim.model.models import make_model

SIGNIFICANCE = 0.001  # of a whole family of tests


@njit
def _draw_all(settings, state, weights):
    for tree, number in np.ndindex(weights.shape):
        weights[tree, number] = poisson_weight(settings, next_word(settings, state, tree))


def draw(count=20_000, **settings):
    """`[tree, sample]`, background trees included, from a fresh forest."""
    model = make_model(leaves=2, **settings)
    weights = np.empty((len(model.state.generators), count), np.int64)
    _draw_all(model.settings, model.state, weights)
    return weights


def poisson_mass(mean):
    mass = stats.poisson.pmf(range(MAX_WEIGHT), mean)
    return np.append(mass, 1 - mass.sum())


def assert_independent(pairs):
    def p_value(first, second):
        # Pooling the tails keeps every cell of the table well filled.
        cells = 9 * (first.clip(2, 10) - 2) + second.clip(2, 10) - 2
        return stats.chi2_contingency(np.bincount(cells, minlength=81).reshape(9, 9)).pvalue

    p_values = [p_value(*pair) for pair in pairs]
    assert min(p_values) > SIGNIFICANCE / len(p_values)
    assert stats.kstest(p_values, "uniform").pvalue > SIGNIFICANCE


@pytest.mark.parametrize("mean", [0.1, 1.0, 6.0, 12.0])
def test_the_table_is_as_close_to_poisson_as_its_size_allows(mean):
    shares = np.bincount(poisson_weights(mean), minlength=MAX_WEIGHT + 1) / 2**POISSON_BITS
    assert shares == pytest.approx(poisson_mass(mean), abs=2**-POISSON_BITS)


@pytest.mark.parametrize("mean", [1.0, 6.0, 12.0])
def test_each_trees_weights_are_poisson(mean):
    trees = draw(poisson_mean=mean)
    low, high = stats.poisson.ppf([0.01, 0.99], mean).clip(max=MAX_WEIGHT).astype(int)
    mass = np.bincount(np.arange(MAX_WEIGHT + 1).clip(low, high) - low, poisson_mass(mean))
    counts = [np.bincount(weights.clip(low, high) - low) for weights in trees]
    assert min(stats.chisquare(n, n.sum() * mass).pvalue for n in counts) > SIGNIFICANCE / len(trees)


def test_any_two_trees_are_independent():
    assert_independent(combinations(draw(), 2))


def test_neighbouring_trees_of_a_large_forest_are_independent():
    assert_independent(pairwise(draw(10_000, trees=128)))


@pytest.mark.parametrize("lag", [1, 2])
def test_a_tree_does_not_trail_its_neighbour(lag):
    trees = draw()
    assert_independent((a[lag:], b[:-lag]) for pair in pairwise(trees) for a, b in (pair, pair[::-1]))


def test_no_tree_depends_on_any_tree_of_the_next_seed():
    forests = [draw(trees=2, seed=seed) for seed in range(12)]
    assert_independent((a, b) for first, second in pairwise(forests) for a in first for b in second)


def test_a_trees_samples_are_independent():
    assert_independent((weights[lag:], weights[:-lag]) for weights in draw(trees=2) for lag in range(1, 65))
