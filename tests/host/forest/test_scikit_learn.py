"""`Forest` as a scikit-learn estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from arf_fpga import ArfError, Forest, infer_spec

IRIS = datasets.load_iris(as_frame=True)
X, Y = IRIS.data, pd.Series(IRIS.target_names[IRIS.target], name="species")


def state(forest):
    return forest.backend.read_state().tolist()


@pytest.mark.filterwarnings("ignore:Estimator Forest does not inherit")
def test_scikit_learns_checks_pass():
    results = check_estimator(Forest(), on_skip=None)
    # scikit-learn runs that one only if SCIPY_ARRAY_API was set before SciPy was imported.
    assert {r["check_name"] for r in results if r["status"] != "passed"} <= {"check_array_api_input"}
    assert len(results) > 50


@pytest.mark.parametrize(("name", "least"), [("iris", 0.92), ("breast_cancer", 0.93), ("digits", 0.88)])
def test_a_table_sorted_by_class_is_learnt(name, least):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    order = np.argsort(y, kind="stable")
    assert cross_val_score(Forest(), X[order], y[order], cv=3).mean() > least


@pytest.mark.parametrize(
    "model",
    [
        Forest(infer_spec(X, Y)),
        make_pipeline(StandardScaler(), Forest()),
        BaggingClassifier(Forest(trees=3), 3, random_state=0),
        CalibratedClassifierCV(Forest(trees=3), cv=2),
        VotingClassifier([("a", Forest(seed=1)), ("b", Forest(seed=2))], voting="soft"),
    ],
    ids=lambda model: type(model).__name__,
)
def test_it_works_within_other_estimators(model):
    assert cross_val_score(model, X, Y, cv=3, scoring="roc_auc_ovr", error_score="raise").mean() > 0.95


@pytest.mark.parametrize("spec", [None, infer_spec(X, Y, grace=32)])
def test_a_grid_search_reaches_any_setting(spec):
    grid = {"forest__depth": np.array([1, 6]), "forest__trees": [1]}
    search = GridSearchCV(make_pipeline(Forest(spec)), grid, cv=3, error_score="raise").fit(X, Y)
    learner = search.best_estimator_[-1].spec.learner
    assert (learner.depth, learner.trees, learner.grace) == (6, 1, 32 if spec else 64)
    assert "Forest" in search._repr_html_()


def test_words_gaps_and_sparse_matrices():
    frame = pd.DataFrame({"colour": ["red", "blue", None, "green"] * 30, "size": [1.5, np.nan, 2.5] * 40})
    y = frame["colour"] == "red"
    encoded = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["colour"]), sparse_threshold=1), Forest()
    )
    assert Forest().fit(frame, y).score(frame, y) == encoded.fit(frame, y).score(frame, y) == 1


def test_predictions_change_nothing_and_depend_on_no_other_row():
    frame = pd.DataFrame({"kind": ["a", "b", "c"] * 400, "size": np.arange(1200) % 7 / 2})
    forest = Forest()
    forest.test_then_train(frame, np.arange(1200) // 25 % 2)  # labels in runs, which leaves come to trust
    before = pickle.dumps(forest)
    asked = pd.concat([frame[:30], frame[:5].assign(kind="new")])
    shares = forest.predict_proba(asked)
    assert (forest.predict_proba(asked[::-1][["size", "kind"]]) == shares[::-1]).all()
    assert (forest.predict_proba(asked[3:4]) == shares[3]).all()
    assert (forest.predict(asked) == forest.classes_[shares.argmax(axis=1)]).all()
    assert pickle.dumps(forest) == before


def test_classes_are_sorted_whatever_the_specification_says():
    forest = Forest(infer_spec(X, Y, classes=["virginica", "other", "setosa", "versicolor"])).fit(X, Y)
    assert forest.classes_.tolist() == ["other", "setosa", "versicolor", "virginica"]
    assert forest.predict_proba(X[:1]).argmax() == 1
    assert forest.feature_names_in_.tolist() == list(X)


def test_fit_starts_afresh_and_a_refused_one_loses_nothing():
    forest = Forest().fit(X[:100], Y[:100]).fit(X, Y)
    assert state(forest) == state(clone(forest).fit(X, Y)) != state(Forest(passes=1).fit(X, Y))
    before = state(forest)
    with pytest.raises(ArfError, match="no labels"):
        forest.fit(X, [None] * len(X))
    assert state(forest.set_params(trees=2)) == before


@pytest.mark.parametrize("size", [1, 70, 1500])
def test_partial_fit_in_batches_of_any_size(size):
    rows = np.r_[0, 1, np.random.default_rng(0).integers(150, size=1498)]
    forest, numbers, labels = Forest(), X.to_numpy()[rows], Y.to_numpy()[rows]
    for start in range(0, len(rows), size):
        forest.partial_fit(numbers[start : start + size], labels[start : start + size])
    assert forest.score(X.to_numpy(), Y) > 0.9
    assert state(forest) == state(Forest(forest.spec).partial_fit(numbers, labels))


def test_a_first_batch_of_one_class_has_a_column_for_every_declared_class():
    forest = Forest().partial_fit(X[:5], Y[:5], classes=np.unique(Y))
    assert forest.predict_proba(X[:1]).tolist() == [[1, 0, 0]]
    assert forest.partial_fit(X[5:40], Y[5:40]).classes_.tolist() == sorted(set(Y))
    assert Forest().partial_fit(X[:5], Y[:5]).predict_proba(X[:1]).tolist() == [[1]]


def test_unlabelled_rows_are_neither_learnt_nor_scored():
    gaps = Y.where(np.arange(150) % 2 == 0)
    spec = infer_spec(X, Y)
    forest = Forest(spec).fit(X, gaps)
    assert state(forest) == state(Forest(spec).fit(X[::2], Y[::2]))
    assert forest.score(X, gaps) == forest.score(X[::2], Y[::2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Forest(n_estimators=5).fit(X, Y), "no setting 'n_estimators'"),
        (lambda: Forest().set_params(tree=5), "no parameter 'tree'"),
        (lambda: Forest(passes=0).fit(X, Y), "passes must be a whole number"),
        (lambda: Forest(10).fit(X, Y), "needs a Spec, not a int"),
        (lambda: Forest(backend="gpu").learn_one({"a": 1}, 1), "no backend 'gpu'"),
        (lambda: Forest(backend="serial").fit(X, Y), "the specification that its bitstream was built from"),
        (lambda: Forest().fit(X, Y[:-1]), "149"),
        (lambda: Forest().partial_fit(X, Y[:-1]), "X has 150 rows, but y has 149"),
        (lambda: Forest(passes=1).fit(X, Y).score(X, [None] * 150), "y has no labels"),
        (lambda: Forest().fit(X[:2], [[1], [2, 3]]), "y must have one value a row"),
        (
            lambda: Forest().partial_fit(X[:2].assign(tags=[[1], [2]]), Y[:2]),
            "'tags': a cell must be a single",
        ),
        (lambda: Forest().fit(X, X.iloc[:, 0]), "looks continuous"),
        (lambda: Forest().fit(X, Y).predict(X.iloc[:, 1:]), "lacks the specification's column"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ArfError, match=message):
        call()


def test_a_refused_batch_takes_no_spare_code():
    forest = Forest(infer_spec(X[:100], Y[:100], spare_classes=1))
    with pytest.raises(ArfError, match="row 2, column 'species'"):
        forest.partial_fit(X[:3], ["setosa", "typo", "virginica"])
    assert forest.partial_fit(X, Y).classes_.tolist() == sorted(set(Y))


def test_columns_go_by_position_if_only_one_side_has_names():
    expected = Forest().fit(X, Y).predict_proba(X)
    assert (Forest().fit(X.to_numpy(), Y).predict_proba(X) == expected).all()
    assert (Forest().fit(X, Y).predict_proba(pd.DataFrame(X.to_numpy())) == expected).all()


@pytest.mark.parametrize("method", ["fit", "partial_fit", "test_then_train"])
def test_the_column_that_y_came_from_is_no_feature(method):
    table = pd.DataFrame({"x": np.arange(60.0), "y": np.arange(60) % 2, "z": np.arange(60) % 3})
    forest = Forest()
    for _ in range(2):
        getattr(forest, method)(table, table["y"])
        assert forest.feature_names_in_.tolist() == ["x", "z"]
    assert (forest.predict(table) == forest.predict(table[["x", "z"]])).all()
    assert Forest().fit(table, (table["y"] > 2).rename("z")).n_features_in_ == 3
