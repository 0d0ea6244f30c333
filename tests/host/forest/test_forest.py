import numpy as np
import pandas as pd
import pytest

from arf_fpga import ArfError, Forest, infer_spec
from arf_hdl.constants import CLOCK_BITS

RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"size": RANDOM.normal(size=600), "colour": RANDOM.choice(["red", "green", "blue"], 600)})
Y = pd.Series(np.where((X["size"] > 0) & (X["colour"] != "red"), "yes", "no"), name="ok")
SPEC = infer_spec(X, Y, trees=3)


@pytest.fixture(scope="module")
def expected():
    return Forest(SPEC).test_then_train(X, Y).tolist()


def test_it_learns(expected):
    assert (expected == Y)[300:].mean() > 0.9


@pytest.mark.parametrize(
    "table",
    [
        X.to_numpy(),
        X.to_numpy().tolist(),
        X.to_dict("list"),
        X.to_dict("records"),
        X[["colour", "size"]].assign(ok=Y),
    ],
    ids=["array", "lists", "columns", "dicts", "reordered, with the label"],
)
def test_every_form_of_table_gives_the_same(expected, small_blocks, table):
    assert Forest(SPEC).test_then_train(table, list(Y)).tolist() == expected


@pytest.mark.parametrize("rows", [X.to_dict("records"), X.to_numpy()], ids=["dicts", "arrays"])
def test_row_by_row_equals_the_batch(expected, rows):
    forest, predictions = Forest(SPEC), []
    for x, y in zip(rows, Y, strict=True):
        predictions.append(forest.predict_one(x))
        shares = forest.predict_proba_one(x)
        assert max(shares, key=shares.get) == predictions[-1]
        assert sum(shares.values()) == pytest.approx(1)
        forest.learn_one(x, y)
    assert predictions == expected


@pytest.mark.parametrize("classes", [(3, 10), ("3", "10"), (False, True), (0.5, 2.0), ("a", 1)])
def test_the_users_own_labels_come_back(classes):
    y = [classes[label == "yes"] for label in Y]
    predictions = Forest(infer_spec(X, y, trees=3)).test_then_train(X, y).tolist()
    assert {(type(label), label) for label in predictions} == {(type(label), label) for label in classes}


def test_every_declared_class_has_a_probability():
    forest = Forest(infer_spec(X, [1] * len(X), classes=[1, 2, 3], trees=3))
    assert forest.predict_proba_one({}) == pytest.approx({1: 1 / 3, 2: 1 / 3, 3: 1 / 3})
    forest.test_then_train(X[:20], [1] * 20)
    assert list(forest.predict_proba_one({})) == [1, 2, 3]


def test_absent_features_are_missing_and_extra_ones_are_named_once(caplog):
    forest = Forest(SPEC)
    forest.test_then_train(X, Y)
    missing = forest.predict_proba_one({"size": None, "colour": "blue"})
    assert forest.predict_proba_one({"colour": "blue", "extra": 1}) == missing
    assert forest.predict_proba_one({"size": np.nan, "colour": "blue", "extra": 2}) == missing
    assert caplog.text.count("'extra'") == 1


def test_unlabelled_and_refused_rows_teach_nothing(small_blocks):
    forest = Forest(SPEC)
    fresh = forest.backend.read_state().copy()
    assert len(forest.test_then_train(X[:3], [None, np.nan, ""])) == 3
    forest.learn_one(X.iloc[0], None)
    with pytest.raises(ArfError, match="row 599, column 'ok': 'maybe' is not among 'no', 'yes'"):
        forest.test_then_train(X, [*Y[:-1], "maybe"])
    with pytest.raises(ArfError, match="column 'size': 'big' is not a number"):
        forest.learn_one({"size": "big"}, "no")
    with pytest.raises(ArfError, match="3 values, but the specification has 2 features"):
        forest.learn_one([1, "red", 2], "no")
    assert (forest.backend.read_state() == fresh).all()


def test_an_array_may_keep_its_ignored_columns(expected):
    wide = X.assign(id=range(len(X)))[["id", "size", "colour"]].to_numpy()
    assert Forest(infer_spec(wide, Y, ignore=0, trees=3)).test_then_train(wide, Y).tolist() == expected


def test_an_unknown_backend_is_refused():
    with pytest.raises(ArfError, match="choose from model, rtl"):
        Forest(SPEC, "gpu")


def test_recency_can_be_turned_off():
    X, y = np.full((800, 1), 1.5), np.arange(800) // 10 % 2
    on, off = ((Forest(infer_spec(X, y), recency=r).test_then_train(X, y) == y).mean() for r in (True, False))
    assert on > off + 0.1


def test_an_array_without_its_label_is_not_shifted(expected):
    wide = X.assign(ok=Y, id=range(len(X)))[["ok", "size", "colour", "id"]].to_numpy()
    spec = infer_spec(wide, label=0, ignore=3, trees=3)
    for table in [wide, wide[:, 1:], wide[:, 1:3]]:
        assert Forest(spec).test_then_train(table, Y).tolist() == expected


@pytest.mark.parametrize("first", ["", "TRUE"], ids=["nominal", "binary"])
def test_booleans_match_however_they_are_spelt(read, write, first):
    text = f"flag,y\n{first},TRUE\n" + "TRUE,FALSE\nFALSE,TRUE\nFALSE,TRUE\n" * 100
    frame = pd.read_csv(write(text))
    for spec in [infer_spec(write(text), trees=3), infer_spec(frame, trees=3)]:
        predictions = Forest(spec, recency=False).test_then_train(frame[["flag"]], frame["y"])
        assert (predictions == frame["y"])[200:].all()
        assert len({code for (code,) in read(text, spec=spec)[1][1:]}) == 2


@pytest.mark.parametrize("kind", ["datetime64[ns]", "datetime64[s]", "timedelta64[ns]", "timedelta64[s]"])
def test_times_are_the_same_numbers_in_tables_and_rows(kind):
    times = (np.arange(60) * 37 % 60 * 10**9).astype(kind)
    times[3] = "NaT"
    frame, y = pd.DataFrame({"t": times}), np.arange(60) * 37 % 60 > 30
    spec = infer_spec(frame, y, trees=3)
    assert spec.features[0].kind == "numeric"
    batch = Forest(spec)
    batch.test_then_train(frame, y)
    for rows in [[frame.iloc[index] for index in range(60)], frame.to_numpy()]:
        forest = Forest(spec)
        for row, label in zip(rows, y, strict=True):
            forest.learn_one(row, label)
        assert (forest.backend.read_state() == batch.backend.read_state()).all()


def test_an_ignored_column_may_hold_lists(expected):
    frame = X.assign(tags=[[1]] * len(X))
    assert Forest(infer_spec(frame, Y, ignore="tags", trees=3)).test_then_train(frame, Y).tolist() == expected


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (X[["colour"]].iloc[[0]], "must be one row"),
        (X.to_numpy()[:2], "must be one row"),
        ({"colour": ["red"]}, "column 'colour': a cell must be a single value"),
        (3, "a dict or a sequence of values, not 3"),
        ("ab", "a dict or a sequence of values, not 'ab'"),
    ],
)
def test_only_a_row_is_a_row(x, message):
    forest = Forest(SPEC)
    with pytest.raises(ArfError, match=message):
        forest.predict_one(x)
    with pytest.raises(ArfError, match=message):
        forest.learn_one(x, "no")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Forest("forest.toml"), "Spec.load"),
        (lambda: Forest(SPEC, label_delay=1.5), "label_delay must be a whole number"),
        (lambda: Forest(SPEC).test_then_train(X, None), "y must have one value a row, not None"),
    ],
)
def test_wrong_arguments_are_named(call, message):
    with pytest.raises(ArfError, match=message):
        call()


def test_no_counter_wraps_into_a_wrong_prediction():
    x = np.random.default_rng(0).integers(0, 4, (3 * 2**CLOCK_BITS, 1))
    y = x[:, 0] > 1
    predictions = Forest(infer_spec(x, y, trees=3)).test_then_train(x, y)
    assert (predictions == y)[1000:].all()
