"""`Forest.save` and `Forest.load`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from arf_fpga import ArfError, Forest, Spec, infer_spec
from host.checkpoint.stream import outcome, run


@pytest.fixture
def table():
    X = pd.read_csv("data.csv")
    return X, X.pop("grade")


@pytest.mark.parametrize("options", [{}, {"label_delay": 30}, {"recency": False}], ids=str)
def test_a_loaded_forest_carries_on(table, options):
    X, y = table
    whole, first = (Forest(Spec.load("forest.toml"), **options) for _ in range(2))
    predictions = first.test_then_train(X[:1234], y[:1234]).tolist()
    first.save("c")
    second = Forest.load("c", lanes=3)
    predictions += second.test_then_train(X[1234:], y[1234:]).tolist()
    assert predictions == whole.test_then_train(X, y).tolist()
    assert np.array_equal(second.backend.read_state(), whole.backend.read_state())
    assert second.spec.hardware.lanes == 3


def test_python_and_the_command_take_turns(table):
    X, y = table
    run("data.csv --spec forest.toml --label-delay 9 --limit 1000 --save c")
    forest = Forest.load("c")
    forest.test_then_train(X[1000:2000], y[1000:2000])
    forest.save("c")
    figures, notes = run("data.csv --load c --save c")
    assert "the first 2,000 rows" in notes
    whole, _ = run("data.csv --spec forest.toml --label-delay 9 --save whole")
    assert outcome(figures, "c") == outcome(whole, "whole")


@pytest.mark.parametrize(
    "labels", [["1", "2"], [1, 2], [1.0, 2.0], [False, True], np.array([3, 4])], ids=repr
)
def test_labels_come_back_as_they_were_given(labels):
    forest = Forest(infer_spec([[0.5], [1.5], [2.5], [3.5]], [*labels, *labels], trees=1))
    for label in labels:
        forest.learn_one([0.5], label)
    forest.save("c")
    assert repr(Forest.load("c").classes) == repr(np.array(labels).tolist())


def test_a_wait_for_labels_is_remembered():
    X, y = [[1.5]] * 805, [row // 10 % 2 for row in range(805)]
    forest = Forest(infer_spec(X, y))
    forest.test_then_train(X, y)
    current = [forest.predict_proba_one([1.5]) for _ in range(3)][-1]
    forest.save("c")
    assert Forest.load("c").predict_proba_one([1.5]) == forest.predict_proba_one([1.5]) != current


def test_a_fresh_forest_can_be_saved():
    Forest(Spec.load("forest.toml")).save(Path("c"))
    whole, _ = run("data.csv --spec forest.toml --save whole")
    assert outcome(run("data.csv --load c --save c")[0], "c") == outcome(whole, "whole")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda forest: forest.save("data.csv"), "is not a checkpoint"),
        (lambda forest: forest.save("."), "is not a checkpoint"),
        (lambda forest: forest.save("absent/c"), "cannot write"),
        (lambda forest: Forest.load("absent"), "No such file"),
        (lambda forest: Forest.load("c", trees=4), r"learner\.trees is 3 in c, not 4"),
        (lambda forest: Forest.load("c", lane=2), r"did you mean hardware\.lanes"),
        (lambda forest: Forest.load("c", label_delay=-1), "must not be negative"),
    ],
)
def test_bad_calls_are_refused(call, message):
    forest = Forest(Spec.load("forest.toml"))
    forest.save("c")
    with pytest.raises(ArfError, match=message):
        call(forest)
