"""`run` on the model: its figures, and its files of predictions and windows."""

import csv
import gzip
from pathlib import Path

import pytest

from command_line import as_json, invoke


def figures(command, stdin=None):
    return as_json(command, stdin) | {"seconds": None}


def predictions():
    return list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8").splitlines()))


def test_run_reports_what_its_predictions_show():
    result = as_json("run data.csv --predictions out.csv")
    assert {"kappa", "kappa_temporal", "seconds", "drift_warnings", "drifts", "no_change", "majority"} <= set(
        result
    )
    rows = predictions()
    assert (result["samples"], len(rows), set(result["recall"])) == (800, 800, {"high", "low"})
    assert result["accuracy"] == sum(row["label"] == row["prediction"] for row in rows) / 800 > 0.85
    assert f"{result['accuracy']:.2%}" in invoke("run data.csv").stdout
    invoke("run data.csv --predictions out.csv --limit 300")
    assert predictions() == rows[:300]


def test_a_saved_spec_and_standard_input_give_the_same_run():
    options = "--ignore id --label 2 --trees 3 --seed 5"
    expected = figures(f"run data.csv {options}")
    invoke(f"init data.csv {options}")
    assert figures("run data.csv --spec forest.toml") == expected
    assert figures(f"run - --spec forest.toml {options}", Path("data.csv").read_text()) == expected


def test_late_labels_cost_accuracy():
    assert as_json("run data.csv --label-delay 400")["accuracy"] < as_json("run data.csv")["accuracy"] - 0.1


def test_a_fraction_of_the_labels_is_learnt_and_all_are_scored():
    few = figures("run data.csv --label-fraction 0.05")
    assert few == figures("run data.csv --label-fraction 0.05")
    assert few["scored"] == 800
    assert few["accuracy"] < as_json("run data.csv")["accuracy"] - 0.05


def test_recency_can_be_turned_off():
    runs = "x,y\n" + "".join(f"1.5,{row // 10 % 2}\n" for row in range(800))
    assert as_json("run -", runs)["accuracy"] > as_json("run - --no-recency", runs)["accuracy"] + 0.1


def test_windows_show_where_the_concept_changed(small_blocks):
    flipped = "x,y\n" + "".join(
        f"{row * 37 % 100},{(row * 37 % 100 > 40) ^ (row >= 2100)}\n" for row in range(3000)
    )
    result = figures("run - --windows windows.csv --window 420 --predictions out.csv", flipped)
    windows = list(csv.DictReader(Path("windows.csv").read_text().splitlines()))
    assert [(int(w["first_row"]), int(w["last_row"])) for w in windows[-2:]] == [(2520, 2939), (2940, 2999)]
    hits = [row["label"] == row["prediction"] for row in predictions()]
    assert float(windows[5]["accuracy"]) == sum(hits[2100:2520]) / 420
    for key in ("scored", "drift_warnings", "drifts"):
        assert sum(int(window[key]) for window in windows) == result[key]
    assert max(windows, key=lambda window: int(window["drifts"])) is windows[5]
    assert result == figures("run -", flipped)


def test_a_binary_stream_runs_from_its_saved_spec():
    assert len(as_json("init agrawal-abrupt-2 --binary")["features"]) == 82
    assert as_json("run agrawal-abrupt-2 --spec forest.toml --limit 5000")["accuracy"] > 0.7


def test_blank_labels_are_predicted_but_not_scored():
    result = as_json("run - --predictions out.csv", Path("data.csv").read_text() + "99,800,\n")
    assert (result["samples"], result["scored"]) == (801, 800)
    assert predictions()[-1] == {"row": "800", "label": "", "prediction": "high"}


def test_labels_stay_text_in_the_predictions():
    invoke("run - --predictions out.csv", 'x,y\n1,=1+1\n2,"a""; b"\n3,größe\n4,-1\n5,-ve\n')
    assert [row["label"] for row in predictions()] == ["'=1+1", 'a"; b', "größe", "-1", "-ve"]


def test_a_listed_stream_runs():
    names = [stream["name"] for stream in as_json("streams")["streams"]]
    assert len(names) == 10
    assert as_json(f"run {names[0]} --limit 3000")["accuracy"] > 0.8


@pytest.mark.parametrize("option", ["--predictions", "--windows"])
def test_an_output_replaces_only_its_like(option):
    Path("test.csv").write_text("x,y\n1,a\n")
    command = f"run led-abrupt-2 --limit 10 {option} test.csv"
    assert "--force" in invoke(command).stderr
    assert Path("test.csv").read_text() == "x,y\n1,a\n"
    assert [invoke(again).exit_code for again in (f"{command} --force", command)] == [0, 0]


@pytest.mark.parametrize("option", ["--save", "--report"])
def test_a_dash_names_no_file(option):
    assert "name a file" in invoke(f"run led-abrupt-2 --limit 10 {option} -").stderr


def test_an_output_named_gz_is_compressed():
    as_json("run data.csv --predictions out.csv --windows w.csv")
    as_json("run data.csv --predictions out.csv.gz --windows w.csv.gz")
    for name in ("out.csv", "w.csv"):
        assert gzip.decompress(Path(f"{name}.gz").read_bytes()) == Path(name).read_bytes()
