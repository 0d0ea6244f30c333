"""`Forest` as a river classifier."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from river import checks, compose, datasets, ensemble, evaluate, metrics, preprocessing, stream

from arf_fpga import ArfError, Forest, infer_spec
from arf_fpga.forest.first_rows import SETTLING_ROWS

PHISHING = list(datasets.Phishing())
SPEC = infer_spec(*zip(*PHISHING, strict=True))


def numbers(count, seed=0):
    random = np.random.default_rng(seed)
    return [({"a": a, "b": b}, a > 0) for a, b in random.normal(size=(count, 2)).tolist()]


def answers(forest, rows):
    predictions = []
    for x, y in rows:
        predictions.append(forest.predict_one(x))
        forest.learn_one(x, y)
    return predictions


def accuracy(forest, rows, last):
    return np.mean([answer == y for answer, (_, y) in zip(answers(forest, rows), rows, strict=True)][-last:])


def test_rivers_checks_pass_with_none_skipped():
    assert not Forest()._unit_test_skips()
    checks.check_estimator(Forest())


@pytest.mark.parametrize(
    "make",
    [
        Forest,
        lambda: Forest(SPEC),
        lambda: compose.Discard("is_popular") | Forest(SPEC),
        lambda: preprocessing.StandardScaler() | Forest(),
        lambda: (preprocessing.StandardScaler() | Forest()).clone({"Forest": {"trees": 5}}),
        lambda: ensemble.BaggingClassifier(Forest(trees=3), n_models=2, seed=0),
    ],
)
@pytest.mark.parametrize("delay", [None, 20])
def test_progressive_validation(make, delay):
    score = evaluate.progressive_val_score(
        PHISHING, make(), metrics.Accuracy() + metrics.ROCAUC(), delay=delay
    )
    assert min(score.get()) > 0.83


def test_rivers_other_methods_work():
    pipeline = preprocessing.StandardScaler() | Forest(trees=3)
    answers(pipeline, PHISHING[:50])
    assert "Forest" in pipeline._repr_html_() and "Forest(trees=3)" in repr(pipeline)
    assert pipeline._raw_memory_usage > 100_000
    twin = pipeline.clone(include_attributes=True)
    assert answers(twin, PHISHING[50:99]) == answers(pipeline, PHISHING[50:99])


def test_no_label_is_seen_before_its_prediction():
    rows = numbers(1200)
    for changed in (0, 29, 99, SETTLING_ROWS - 1):
        other = [*rows[:changed], (rows[changed][0], "new")]
        assert answers(Forest(trees=3), other) == answers(Forest(trees=3), rows[: changed + 1])


def test_a_settled_forest_is_the_one_that_its_specification_gives():
    late = Forest()
    answers(late, PHISHING)
    early = Forest(late.spec)
    answers(early, PHISHING)
    assert (early.backend.read_state() == late.backend.read_state()).all()


def test_it_starts_from_nothing():
    forest = Forest()
    assert (forest.predict_one({"a": 1}), forest.predict_proba_one({"a": 1})) == (None, {})
    forest.learn_one({}, "x")
    forest.learn_one({"a": 1}, None)
    with pytest.raises(ArfError, match="no specification yet"):
        forest.save("forest.ckpt")
    forest.learn_one({"a": 1}, "y")
    assert forest.predict_proba_one({"a": 1}) == {"y": 1}


@pytest.mark.parametrize("start", [5, 1500])
def test_classes_and_categories_may_come_at_any_time(start):
    random = np.random.default_rng(0)
    kinds = [*random.integers(2, size=start).tolist(), *random.integers(6, size=3000).tolist()]
    forest = Forest()
    assert accuracy(forest, [({"kind": f"k{kind}"}, kind * 10) for kind in kinds], 300) == 1
    assert sorted(forest.predict_proba_one({})) == [0, 10, 20, 30, 40, 50]


def test_a_number_that_begins_with_two_values_stays_a_number():
    rows = [({"a": float(y), "b": x["b"]}, y) for x, y in numbers(1100)] + numbers(2000)
    forest = Forest()
    assert accuracy(forest, rows, 300) > 0.9
    assert forest.spec.features[0].kind == "numeric"


def test_a_feature_counts_if_it_comes_early_and_is_named_once_if_late(caplog):
    rows = numbers(1500)
    early = [({"b": x["b"], "word": None}, y) for x, y in rows[:200]]
    forest = Forest()
    assert accuracy(forest, early + [(x | {"word": "w"}, y) for x, y in rows[200:]], 300) > 0.9
    assert not caplog.text
    answers(forest, [(x | {"late": 1}, y) for x, y in rows[:5]])
    assert caplog.text.count("'late'") == 1


@pytest.mark.parametrize("start", [29, 50, 1100])
@pytest.mark.parametrize(("cell", "message"), [("big", "'big' is not a"), ([1], "a single value")])
def test_a_refused_row_leaves_no_trace(start, cell, message):
    rows, forest, clean = numbers(1200), Forest(trees=3), Forest(trees=3)
    answers(forest, rows[:start]), answers(clean, rows[:start])
    with pytest.raises(ArfError, match=message):
        forest.learn_one({"a": cell, "b": 0.5}, True)
    assert answers(forest, rows[start:]) == answers(clean, rows[start:])


@pytest.mark.parametrize("start", [0, 50, 1100])
def test_a_pickle_goes_on_alike(start):
    forest = Forest(trees=3)
    answers(forest, PHISHING[:start])
    twin = pickle.loads(pickle.dumps(forest))
    assert answers(twin, PHISHING[start:]) == answers(forest, PHISHING[start:])


def test_a_checkpoint_keeps_classes_that_came_late(tmp_path):
    rows = numbers(1100) + [({"a": 9.0, "b": 9.0}, "far")] * 30
    forest = Forest(trees=3)
    answers(forest, rows)
    forest.save(tmp_path / "c")
    more = [*rows[-60:], *[({"a": -9.0}, 7)] * 30]
    expected = answers(forest, more)
    assert answers(Forest.load(tmp_path / "c"), more) == expected
    assert {"far", 7} < {*expected}


def test_numbered_keys_are_positions_and_other_keys_are_not():
    X = np.random.default_rng(0).normal(size=(1200, 12))
    forest = Forest()
    answers(forest, stream.iter_array(X, X[:, 10] > 0))
    assert forest.score(X, X[:, 10] > 0) > 0.9

    forest = Forest()
    answers(forest, [({"b": x["b"], "a": x["a"]}, y) for x, y in numbers(1100)])
    assert forest.predict(pd.DataFrame({"b": [2, -2], "a": [-2, 2]})).tolist() == [False, True]
    for call in (lambda: forest.predict([[2, -2]]), lambda: forest.predict_one([2, -2])):
        with pytest.raises(ArfError, match="give it dicts or a data frame"):
            call()


def test_neither_library_is_needed():
    program = """
import sys
sys.modules["river"] = sys.modules["sklearn"] = None
from arf_fpga import ArfError, Forest
try:
    Forest().predict([[0.5]])
except ArfError as error:
    print(error)
print(Forest().fit([[0.5], [1.5], [2.5]], ["a", "b", "b"]).predict([[0.5], [2.5]]))
"""
    output = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "learnt nothing yet" in output and "['a' 'b']" in output


def test_threads_may_predict_at_once():
    forest, rows = Forest(SPEC, recency=False), [x for x, _ in PHISHING]
    answers(forest, PHISHING)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(forest.predict_proba_one, rows)) == list(map(forest.predict_proba_one, rows))


def test_rows_that_leave_out_their_zeros_are_learnt():
    kinds = np.random.default_rng(0).integers(20, size=5000).tolist()
    pipeline = preprocessing.OneHotEncoder(drop_zeros=True) | Forest()
    assert accuracy(pipeline, [({"kind": f"k{kind}"}, kind % 2) for kind in kinds], 1000) > 0.98


def test_reuse_works_row_by_row_with_late_classes_and_pickles():
    rows = [(x, y ^ (row // 1000 % 2 == 1)) for row, (x, y) in enumerate(numbers(4500))]
    rows += [({"a": 9.0, "b": 9.0}, "far")] * 30
    forest = Forest(trees=3, reuse=True)
    predictions = answers(forest, rows[:2500])
    predictions += answers(forest := pickle.loads(pickle.dumps(forest)), rows[2500:])
    whole = Forest(forest.spec)
    assert whole.test_then_train(*zip(*rows, strict=True)).tolist()[1000:] == predictions[1000:]
    assert (whole.backend.read_state() == forest.backend.read_state()).all()
    assert predictions[-1] == "far" and forest.backend.pool_figures()["pool_trees"]
