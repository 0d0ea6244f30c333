"""The pool on the model."""

import pickle
from collections import Counter
from itertools import pairwise
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from arf_fpga import Forest, infer_spec
from arf_fpga.backends import open_backend
from arf_fpga.benchmark.recurring import ROWS, Recurring
from arf_fpga.reuse.exchange import Exchange
from arf_fpga.reuse.kappa import scores_of
from arf_hdl.constants import BLOCK
from arf_hdl.errors import ArfError
from arf_hdl.identity import specification_hash
from arf_hdl.samples import Mode
from arf_sim.model import Model
from host.reuse.scenario import recurring_stream, reusing_spec


def table(generator, period, seed):
    *features, (_, y) = Recurring(generator, period).columns(seed)
    return pd.DataFrame(dict(features)), y


@pytest.mark.parametrize(
    ("generator", "period", "seeds", "least"),
    [
        ("rule", 2000, 5, 5),
        ("rule", 10_000, 5, 3),
        *((g, p, 1, 0.5) for g in ("agrawal", "led") for p in (2000, 10_000)),
    ],
)
def test_reuse_gains_on_concepts_that_return(generator, period, seeds, least):
    gains = []
    for seed in range(seeds):
        x, y = table(generator, period, seed)
        plain, reusing = (
            (Forest(infer_spec(x, y, seed=seed, reuse=reuse)).test_then_train(x, y) == y)[ROWS // 2 :].mean()
            for reuse in (False, True)
        )
        gains.append(100 * (reusing - plain))
    assert np.mean(gains) >= least


def test_nothing_changes_before_a_concept_returns():
    x, y = (column[:30_000] for column in table("rule", 10_000, 0))
    plain, reusing = (Forest(infer_spec(x, y, reuse=reuse)) for reuse in (False, True))
    np.testing.assert_array_equal(reusing.test_then_train(x, y), plain.test_then_train(x, y))
    assert reusing.backend.pool_figures()["pool_trees"] >= 20


def test_kappa_is_cohens():
    """Of a voting tree, which is the whole forest, over the first block."""
    samples = recurring_stream(BLOCK)._replace(modes=np.full(BLOCK, Mode.PREDICT | Mode.LEARN, np.uint8))
    samples.labels.sort()
    model = Model(reusing_spec(trees=1))
    answers = model.process(samples).classes
    ((kappa, accuracy),) = scores_of(model.read_rows({"agreement": np.array([0])})["agreement"])
    assert accuracy == (answers == samples.labels).mean()
    assert 0.2 < kappa == pytest.approx(cohen_kappa_score(samples.labels, answers))


def test_kappa_is_zero_without_samples_or_with_one_class():
    counts = np.array([[0, 0], [128, 0]])
    assert scores_of({"hits": counts[:, :1], "answers": counts, "labels": counts}) == [(0, 0), (0, 1)]


def test_a_candidate_neither_votes_nor_learns():
    samples, members = recurring_stream(1200), np.arange(5)
    plain, watched = Model(reusing_spec()), Model(reusing_spec())
    for model in (plain, watched):
        model.process(samples.part(0, 600))
    leaves = watched.state.probabilities[2::3].copy()
    watched.state.roles["candidate"] = 1
    np.testing.assert_array_equal(*(model.process(samples.part(600)).scores for model in (plain, watched)))
    np.testing.assert_array_equal(watched.state.probabilities[2::3], leaves)
    assert watched.read_rows({"agreement": 3 * members + 2})["agreement"]["labels"].sum(axis=1).min() > 100


def test_results_do_not_depend_on_how_samples_are_cut_into_calls():
    samples = recurring_stream(9000)
    whole, cut = (open_backend("model", reusing_spec()) for _ in range(2))
    ends = [0, *sorted(np.random.default_rng(0).integers(9000, size=3000).tolist()), 9000]
    scores = [cut.process(samples.part(*pair)).scores for pair in pairwise(ends)]
    np.testing.assert_array_equal(np.concatenate(scores), whole.process(samples).scores)
    np.testing.assert_array_equal(cut.read_state(), whole.read_state())
    assert whole.pool_figures()["reused_trees"]


@pytest.mark.parametrize("states", [1, 2])
def test_a_full_pool_evicts_the_least_recently_used_state(states):
    forest, samples = open_backend("model", reusing_spec(reuse_pool=states)), recurring_stream(15_000)
    sizes, before, evictions = [], [], 0
    for start in range(0, 15_000, 100):
        forest.process(samples.part(start, start + 100))
        sizes.append(forest.pool_figures()["pool_trees"])
        listed = [state.number for state in forest._exchange.memory.catalogue.states]
        gone = [number for number in before if number not in listed]
        assert gone == before[: len(gone)]
        before, evictions = listed, evictions + len(gone)
    assert max(sizes) == 5 * states and evictions >= 2


def test_a_call_that_is_cut_short_cannot_be_continued_or_saved(monkeypatch):
    forest, samples = open_backend("model", reusing_spec()), recurring_stream(500)
    fresh = forest.read_state()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(forest.core, "read_rows", Mock(side_effect=KeyboardInterrupt))
        forest.process(samples)
    for call in (forest.read_state, lambda: forest.process(samples)):
        with pytest.raises(ArfError, match="out of step; load a checkpoint"):
            call()
    forest.write_state(fresh)
    np.testing.assert_array_equal(
        forest.process(samples).scores, Model(reusing_spec()).process(samples).scores
    )


def test_exchanges_keep_to_their_budget(monkeypatch):
    spent, run = Counter(), Exchange.run
    x, y = table("led", 2000, 0)

    def counted(exchange):
        run(exchange)
        spent[budget] += exchange.port.clocks

    monkeypatch.setattr(Exchange, "run", counted)
    for budget in (0.5, 2.0, 50.0):
        Forest(infer_spec(x, y, reuse=True, reuse_clocks=budget)).test_then_train(x, y)
        assert spent[budget] <= budget * (ROWS + 2**13)
    assert spent[50.0] > 2 * spent[2.0] > 4 * spent[0.5]


@pytest.mark.parametrize(("budget", "warnings"), [(0.5, 1), (5.0, 0)])
def test_a_budget_that_starves_reuse_is_named_once(caplog, budget, warnings):
    x, y = (column[:30_000] for column in table("rule", 2000, 0))
    Forest(infer_spec(x, y, reuse=True, reuse_clocks=budget)).test_then_train(x, y)
    assert caplog.text.count(f"within reuse_clocks = {budget:g}") == len(caplog.records) == warnings


def test_a_forest_that_gains_a_class_keeps_its_pool():
    x, y = (column[:15_000] for column in table("rule", 2000, 0))
    y = np.where((np.arange(len(y)) > 9000) & (x["x0"] > 0.9), 2, y)
    forest = Forest(reuse=True)
    forest.test_then_train(x[:9000], y[:9000])
    before = forest.backend.pool_figures()["reused_trees"]
    forest.learn_one(x.iloc[0], 7)
    forest = pickle.loads(pickle.dumps(forest))
    hits = forest.test_then_train(x[9000:], y[9000:]) == y[9000:]
    assert forest.backend.pool_figures()["reused_trees"] > before > 0
    assert hits[1300:1600].mean() > 0.7  # soon after a change


def test_reuse_needs_background_trees():
    with pytest.raises(ArfError, match="reuse = true needs background = true"):
        reusing_spec(background=False)


def test_a_board_serves_any_settings_of_the_pool():
    hashes = [specification_hash(reusing_spec(**each)) for each in ({}, {"reuse_pool": 3}, {"reuse": False})]
    assert hashes[0] == hashes[1] != hashes[2]


def test_an_easy_stretch_does_not_keep_other_concepts_from_returning():
    x, y = (column[:20_000] for column in table("rule", 2000, 0))
    forest = Forest(infer_spec(x, y, reuse=True))
    forest.test_then_train(x, y & (np.arange(len(y)) >= 1000))
    assert forest.backend.pool_figures()["reused_trees"] >= 20


def test_an_interrupted_prediction_loses_nothing(monkeypatch):
    forest, samples = open_backend("model", reusing_spec()), recurring_stream(500)
    forest.process(samples)
    state = forest.read_state()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(forest.core, "process", Mock(side_effect=KeyboardInterrupt))
        forest.process(samples._replace(modes=np.full(500, Mode.PREDICT, np.uint8)))
    np.testing.assert_array_equal(forest.read_state(), state)


def test_classes_that_come_late_do_not_change_earlier_predictions():
    x, y = (column[:12_000] for column in table("rule", 2000, 0))
    spec = infer_spec(x, y.astype(int), reuse=True, reuse_clocks=3.0).model_copy(update={"grow": True})
    late = np.concatenate([y[:-6], np.arange(20, 26)])
    expected = Forest(spec).test_then_train(x[:-6], late[:-6])
    np.testing.assert_array_equal(Forest(spec).test_then_train(x, late)[:-6], expected)
