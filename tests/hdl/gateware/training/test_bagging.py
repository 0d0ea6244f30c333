import zlib
from collections import Counter
from statistics import correlation, mean, variance

import pytest

from arf_hdl import constants as c
from arf_hdl.gateware.layouts import ASSESSED
from arf_hdl.gateware.training.bagging import Bagging
from hdl.gateware.harness import POISSON_MEAN, Bench, tiny

DRAWS = 400


def draws(bench, count, tree=0, learn=1):
    results = bench.pipe([{"op": {"tree": tree, "learn": learn}}] * count, ["draw"], ASSESSED)
    return [result.draw for result in results]


def split_on(feature, tree=0):
    return {"tree": tree, "store": 1, "branch": 1, "node": {"branch": 1, "feature": feature}}


def crc_step(word):
    """CRC-32 of four bytes, without its two inversions, is 32 steps of the same LFSR."""
    return zlib.crc32(word.to_bytes(4, "little"), 0xFFFFFFFF) ^ 0xFFFFFFFF


def shares(values, size):
    counts = Counter(values)
    return [counts[value] / counts.total() for value in range(size)]


@pytest.mark.parametrize(("seed", "first_member", "tree"), [(0, 0, 0), (12345, 2, 3)])
def test_the_generator_is_crc32_keyed_by_the_seed_and_the_trees_place_in_the_forest(seed, first_member, tree):
    bench, word = Bench(Bagging(tiny(seed=seed, trees=4, lanes=2))), 0
    bench.drive(first_member=first_member)
    weights = c.poisson_weights(POISSON_MEAN)
    for draw in draws(bench, 20, tree):
        word = crc_step(word ^ c.generator_key(seed) ^ 2 * first_member + tree)
        assert (draw.weight, draw.coin) == (weights[word >> 32 - c.POISSON_BITS], word & 1)
    draws(bench, 3, tree, learn=0)
    assert [bench.read("generators", n).word for n in range(4)] == [word * (n == tree) for n in range(4)]


@pytest.mark.parametrize(("poisson_mean", "tests"), [(6.0, 4), (1.0, 6)])
def test_weights_are_poisson_and_features_uniform(poisson_mean, tests):
    bench = Bench(Bagging(tiny(poisson_mean=poisson_mean, tests=tests)))
    drawn = draws(bench, DRAWS)
    weights = [draw.weight for draw in drawn]
    assert mean(weights) == pytest.approx(poisson_mean, abs=4 * (poisson_mean / DRAWS) ** 0.5)
    assert variance(weights) == pytest.approx(poisson_mean, rel=0.3)
    assert abs(correlation(weights[1:], weights[:-1])) < 0.2
    for group, size in enumerate(bench.dut.geometry.group_sizes):
        assert shares((d.choices[group] for d in drawn), size) == pytest.approx([1 / size] * size, abs=0.1)


def test_a_split_makes_its_feature_the_favourite_of_both_the_members_trees():
    bench = Bench(Bagging(tiny()))
    bench.pipe([{"op": split_on(feature, tree=2)} for feature in (0, 1, 4)], [], ASSESSED)
    assert [bench.read("draws", member).winners for member in (0, 1)] == [[0, 0], [3, 1]]
    drawn = draws(bench, DRAWS, tree=3)
    assert shares((draw.choices[0] for draw in drawn), 3) == pytest.approx([1 / 6, 1 / 6, 2 / 3], abs=0.1)
    assert shares((draw.choices[1] for draw in drawn), 2) == pytest.approx([3 / 4, 1 / 4], abs=0.1)


def test_winners_go_to_their_own_group_when_there_are_three():
    bench, winners = Bench(Bagging(tiny(tests=6))), []
    for feature in (3, 1, 2, 4, 0):
        bench.pipe([{"op": split_on(feature)}], [], ASSESSED)
        winners.append(bench.read("draws", 0).winners)
    # The last group has one feature, and so nothing to remember.
    assert winners == [[2, 0, 0], [2, 1, 0], [2, 1, 0], [2, 2, 0], [1, 2, 0]]
