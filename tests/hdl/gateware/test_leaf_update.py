from math import floor, log2
from random import Random

import pytest

from arf_hdl import constants as c
from arf_hdl.gateware.layouts import ASSESSED
from arf_hdl.gateware.leaf_update import LeafUpdate
from hdl.gateware.harness import REVISITS, Bench, paced, tiny

TREE, LEAF = 2, 5
ROW = TREE * tiny().geometry.leaves + LEAF
FULL_SKILL = 2**c.SKILL_BITS - 1


@pytest.fixture
def bench():
    return Bench(LeafUpdate(tiny()))


def visit(bench, *labels, **fields):
    ops = [{"op": {"tree": TREE, "node": {"value": LEAF}, "label": label} | fields} for label in labels]
    return bench.pipe(ops, ["vote", "missed", "erred"], ASSESSED)


def test_a_leaf_votes_before_it_learns_and_a_prediction_changes_nothing(bench):
    leaf = {"probabilities": [10, 200, 45], "last": 2, "seen": 3}
    bench.load("leaves", ROW, **leaf)
    bench.load("standing", TREE, skill=900)
    predictions = visit(bench, 2, 0)
    assert (bench.read("leaves", ROW), bench.read("standing", TREE)) == (leaf, {"trust": 0, "skill": 900})
    assert [result.vote.probabilities for result in predictions + visit(bench, 0, learn=1)] == [
        [10, 200, 45]
    ] * 3
    assert bench.read("leaves", ROW).only("last", "seen") == (0, 4)


@pytest.mark.parametrize(
    ("probabilities", "missed"), [([0, 0, 0], [1, 1, 1]), ([9, 9, 3], [1, 1, 1]), ([99, 100, 99], [1, 0, 1])]
)
def test_a_tie_is_a_miss(bench, probabilities, missed):
    bench.load("leaves", ROW, probabilities=probabilities)
    assert [result.only("missed", "erred") for result in visit(bench, 0, 1, 2)] == [(m, m) for m in missed]


@pytest.mark.parametrize("revisit", REVISITS)
def test_probabilities_follow_a_mean_that_slows_with_age_and_hurries_on_a_surprise(revisit):
    bench, rng = Bench(LeafUpdate(paced(revisit))), Random(0)
    labels = rng.choices(range(3), [6, 3, 1], k=4 * 2**c.SLOWEST_RATE)
    votes = [result.vote.probabilities for result in visit(bench, *labels, learn=1)]
    for seen, (label, before, after) in enumerate(zip(labels, votes, votes[1:], strict=False)):
        surprised = before[label] < c.CERTAIN / 2
        share = 2.0 ** -max(min(int(log2(seen + 1)), c.SLOWEST_RATE) - surprised, 1)
        expected = [old + share * (c.CERTAIN * (n == label) - old) for n, old in enumerate(before)]
        assert after == pytest.approx(expected, abs=1), seen


def test_a_constant_label_reaches_certainty_and_stays(bench):
    oldest = 2**c.SLOWEST_RATE - 1
    bench.load("leaves", ROW, probabilities=[5, c.CERTAIN - 6, 1], seen=oldest)
    visit(bench, *[1] * 9, learn=1)
    assert bench.read("leaves", ROW) == {"probabilities": [0, c.CERTAIN, 0], "last": 1, "seen": oldest}


def test_a_child_is_certain_of_its_label_and_a_new_root_knows_nothing(bench):
    bench.load("standing", TREE, trust=-1, skill=900)
    visit(bench, 2, plant=1)
    assert bench.read("leaves", ROW) == {"probabilities": [0, 0, c.CERTAIN], "last": 2, "seen": c.CHILD_SEEN}
    assert bench.read("standing", TREE) == {"trust": -1, "skill": 900}
    visit(bench, 0, plant=1, reset=1)
    assert bench.read("leaves", ROW) == {"probabilities": [0, 0, 0], "last": 0, "seen": 0}
    assert bench.read("standing", TREE) == {"trust": 0, "skill": 0}


@pytest.mark.parametrize(("last", "label", "change"), [(1, 1, 1), (1, 0, -1), (0, 0, 0), (1, 2, 0)])
def test_trust_moves_to_whichever_answer_alone_was_right_and_saturates(bench, last, label, change):
    lowest, highest = -c.RECENCY_LIMIT, c.RECENCY_LIMIT - 1
    for trust in (lowest, 0, highest):
        bench.load("leaves", ROW, probabilities=[200, 50, 5], last=last)
        bench.load("standing", TREE, trust=trust)
        visit(bench, label, learn=1)
        assert bench.read("standing", TREE).trust == min(max(trust + change, lowest), highest)


@pytest.mark.parametrize(
    ("trust", "recency", "answers_last"),
    [(c.RECENCY_TRUSTED + 1, 1, True), (c.RECENCY_TRUSTED, 1, False), (c.RECENCY_TRUSTED + 1, 0, False)],
)
def test_the_last_label_answers_only_when_trusted_and_allowed(bench, trust, recency, answers_last):
    bench.load("leaves", ROW, probabilities=[200, 50, 5], last=1)
    bench.load("standing", TREE, trust=trust)
    (result,) = visit(bench, 1, recency=recency)
    assert result.vote.probabilities == ([0, c.CERTAIN, 0] if answers_last else [200, 50, 5])
    assert (result.missed, result.erred) == (1, not answers_last)


@pytest.mark.parametrize(
    ("recency", "label", "right"), [(0, 0, True), (0, 1, False), (1, 0, False), (1, 1, True)]
)
def test_skill_is_a_moving_average_of_the_answers_that_the_tree_gave(bench, recency, label, right):
    for skill in (0, 1, 1000, 3000, FULL_SKILL - 1, FULL_SKILL):
        bench.load("leaves", ROW, probabilities=[200, 50, 5], last=1)
        bench.load("standing", TREE, trust=c.RECENCY_TRUSTED + 1, skill=skill)
        visit(bench, label, learn=1, recency=recency)
        expected = skill + (FULL_SKILL * right - skill) / 2**c.SKILL_RATE
        assert bench.read("standing", TREE).skill == floor(expected)


def test_a_vote_is_weighted_by_the_skill_from_before_its_sample(bench):
    eighth = 2**c.SKILL_BITS // 8
    for number, weight in enumerate(c.VOTE_WEIGHTS):
        # Each label moves the skill towards the neighbouring eighth.
        for skill, label in ((number * eighth, 1), ((number + 1) * eighth - 1, 0)):
            bench.load("leaves", ROW, probabilities=[200, 50, 5])
            bench.load("standing", TREE, skill=skill)
            (result,) = visit(bench, label, learn=1)
            assert result.vote == {"probabilities": [200, 50, 5], "weight": weight}


def test_a_hard_vote_is_unweighted_and_goes_to_the_last_label_that_led():
    bench = Bench(LeafUpdate(tiny(hard_votes=True)))
    bench.load("leaves", ROW, probabilities=[130, 125, 0], last=0, seen=2**c.SLOWEST_RATE - 1)
    bench.load("standing", TREE, skill=FULL_SKILL)
    results = visit(bench, 2, 1, 1, 1, learn=1)
    first, second = ({"probabilities": p, "weight": 1} for p in ([c.CERTAIN, 0, 0], [0, c.CERTAIN, 0]))
    assert [result.vote for result in results] == [first, first, first, second]
    assert [result.only("missed", "erred") for result in results] == [(1, 1), (1, 1), (0, 1), (0, 0)]
