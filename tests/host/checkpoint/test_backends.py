"""A forest moves among the model, the Verilog and a virtual board."""

from itertools import count, permutations

import numpy as np
import pandas as pd
import pytest

from arf_fpga import BoardReset, Forest
from arf_fpga.backends.serial_port.forest import SerialForest
from command_line import invoke
from host.checkpoint.stream import recorded_run, run
from tiny_forest import BAUD, LABEL, SPEC

ROWS = 1000
FRESH = "--spec forest.toml --label-delay 2 --label-fraction 0.9"


@pytest.fixture(autouse=True)
def table(folder):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.normal(size=ROWS), "y": random.normal(size=ROWS)})
    X["colour"], X["flag"] = random.choice(["red", "green", "blue"], ROWS), random.integers(0, 2, ROWS)
    y = np.array(LABEL.classes)[np.where(np.arange(ROWS) < 450, X.x > 0, 2 * (X.x <= 0))]
    X.assign(label=y).to_csv("data.csv", index=False)
    SPEC.save("forest.toml")
    return X, y


def on(backend, board):
    return f"--backend {backend}" + (f" --port {board.port} --baud {BAUD}" if backend == "serial" else "")


def result(name, options):
    return recorded_run(name, f"--window 300 {options}")


def reset_before_call(monkeypatch, board, number):
    calls, process = count(1), SerialForest.process

    def unlucky_process(forest, samples):
        if next(calls) == number:
            board.reset()
        return process(forest, samples)

    monkeypatch.setattr(SerialForest, "process", unlucky_process)


@pytest.mark.parametrize(("first", "second"), list(permutations(["model", "rtl", "serial"], 2)))
def test_half_on_one_backend_and_the_rest_on_another_equals_one_run(board, first, second):
    expected = result("whole", FRESH)
    assert expected[0]["drift_warnings"]
    result("c", f"{FRESH} --limit {ROWS // 2} {on(first, board)}")
    assert result("c", f"--load c {on(second, board)} {'' if second == 'model' else '--check'}") == expected


def test_cycles_are_those_since_the_load():
    whole, _ = run(f"data.csv {FRESH} --backend rtl")
    run(f"data.csv {FRESH} --limit 900 --save c")
    rest, _ = run("data.csv --load c --backend rtl")
    assert rest["cycles_per_sample"] == rest["cycles"] / 100
    assert 0 < rest["cycles"] < whole["cycles"] / 2


def test_a_run_outlives_a_reset_of_the_board(board, monkeypatch, caplog):
    expected = result("whole", FRESH)
    reset_before_call(monkeypatch, board, 4)
    assert result("c", f"{FRESH} --save-every 500 {on('serial', board)}") == expected
    assert "The board was reset: restoring its last checkpoint" in caplog.text


def test_without_save_a_reset_stops_the_run(board, monkeypatch):
    reset_before_call(monkeypatch, board, 1)
    stopped = invoke(f"run data.csv {FRESH} {on('serial', board)}")
    assert (stopped.exit_code, stopped.stdout, len(stopped.stderr.splitlines())) == (1, "", 2)
    assert "was reset" in stopped.stderr


def test_a_forest_that_was_reset_cannot_spoil_its_checkpoint(board, table):
    X, y = table
    link = {"backend": "serial", "port": board.port, "baud": BAUD}
    lost = Forest(SPEC, **link)
    predictions = lost.test_then_train(X[:500], y[:500]).tolist()
    lost.save("c")
    board.reset()
    for call in (lambda: lost.predict_one(X.iloc[0]), lambda: lost.save("c")):
        with pytest.raises(BoardReset, match="was reset"):
            call()
    with Forest.load("c", **link) as forest:
        predictions += forest.test_then_train(X[500:], y[500:]).tolist()
    assert predictions == Forest(SPEC).test_then_train(X, y).tolist()
    with Forest.load("c", **link) as again:  # the port is free
        assert again.predict_proba_one(X.iloc[0]) == Forest.load("c").predict_proba_one(X.iloc[0])
