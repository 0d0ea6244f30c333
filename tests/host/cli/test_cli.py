import csv
import gzip
import json
import logging
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from arf_fpga import ArfError, Spec
from arf_fpga.cli import main

DATA = "x,id,y\n" + "".join(
    f"{row * 37 % 100},{row},{'high' if row * 37 % 100 > 40 else 'low'}\n" for row in range(800)
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(DATA)


def invoke(command, stdin=None):
    return CliRunner().invoke(main, command, input=stdin, catch_exceptions=False)


def as_json(command, stdin=None):
    result = invoke(f"{command} --json", stdin)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def figures(command, stdin=None):
    return as_json(command, stdin) | {"seconds": None}


def predictions():
    return list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8").splitlines()))


def test_init_writes_what_it_prints():
    result = invoke(
        "init data.csv --integer id=u10 --preset large --trees 4 "
        "--set background=false --set hardware.tag_bits=3"
    )
    assert "'y', with 2 classes: 'high', 'low'" in result.stdout
    spec = Spec.load("forest.toml")
    assert (spec.features[1].bits, spec.learner.background, spec.learner.depth) == (10, False, 20)
    assert (spec.hardware.lanes, spec.hardware.tag_bits) == (4, 3)


def test_init_replaces_a_file_only_when_forced():
    Path("forest.toml").write_text("mine")
    assert "--force" in invoke("init data.csv").stderr
    assert Path("forest.toml").read_text() == "mine"
    assert as_json("init data.csv --force")["label"]["name"] == Spec.load("forest.toml").label.name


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
    assert figures(f"run - --spec forest.toml {options}", DATA) == expected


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
    result = as_json("run - --predictions out.csv", DATA + "99,800,\n")
    assert (result["samples"], result["scored"]) == (801, 800)
    assert predictions()[-1] == {"row": "800", "label": "", "prediction": "high"}


def test_labels_stay_text_in_the_predictions():
    invoke("run - --predictions out.csv", 'x,y\n1,=1+1\n2,"a""; b"\n3,größe\n4,-1\n5,-ve\n')
    assert [row["label"] for row in predictions()] == ["'=1+1", 'a"; b', "größe", "-1", "-ve"]


def test_a_listed_stream_runs():
    names = [stream["name"] for stream in as_json("streams")["streams"]]
    assert len(names) == 10
    assert as_json(f"run {names[0]} --limit 3000")["accuracy"] > 0.8


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run", "DATA is missing"),
        ("init -o new.toml", "--spec"),
        ("run absent.csv", "absent.csv: no such file"),
        ("run .", "Is a directory"),
        ("run data.csv --spec absent.toml", "absent.toml: No such file"),
        ("run data.csv --spec data.csv", "line 1"),
        ("run data.csv --spec forest.toml --label x", "--label differs from forest.toml"),
        ("run data.csv --spec forest.toml --ignore x", "--ignore differs from forest.toml"),
        ("run data.csv --trees 2 --lanes 3", "hardware.lanes"),
        ("run data.csv --set depth=deep", "depth: input should be a valid integer"),
        ("run data.csv --set depth", "expected KEY=VALUE"),
        ("run data.csv --limit 0", "--limit"),
        ("run data.csv --integer id=u4", "line 18, column 'id'"),
        ("run data.csv --binary", "built-in streams"),
        ("run data.csv --label-fraction nan", "from 0 to 1"),
        ("run data.csv --windows data.csv", "is an input"),
        ("run data.csv --windows out.csv --predictions ./out.csv", "its own file"),
        ("run data.csv --check", "--backend rtl"),
        ("run data.csv --predictions absent/out.csv", "absent/out.csv: No such file"),
        ("run data.csv --predictions ./data.csv", "is an input"),
        ("run data.csv --spec forest.toml --predictions forest.toml", "is an input"),
        ("init data.csv -o data.csv --force", "is an input"),
    ],
)
def test_errors_are_short_and_harm_nothing(command, message):
    invoke("init data.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = invoke(command)
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert message in result.stderr
    assert len(result.stderr.splitlines()) <= 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_help_loads_nothing_heavy():
    code = "import sys, arf_fpga.cli; print({'numpy', 'pydantic', 'duckdb'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.fixture
def quick_verilog(monkeypatch):
    monkeypatch.setattr(
        "arf_hdl.export.files.core_verilog", lambda spec, name: f"// {spec.learner.trees} trees"
    )
    monkeypatch.setattr("arf_hdl.export.files.axi_verilog", lambda spec, name: "// control")


def test_generate_replaces_its_own_files(quick_verilog):
    for trees in (2, 3, 3, 2):
        as_json(f"generate data.csv -o core --trees {trees}")
        assert Spec.load("core/arf.toml").learner.trees == trees


def test_generate_keeps_an_edited_file(quick_verilog):
    as_json("generate data.csv -o core --trees 2")
    saved = Path("core/arf.toml")
    saved.write_text(saved.read_text().replace("trees = 2", "trees = 7"))
    for trees in (2, 7):
        assert "arf.toml was edited" in invoke("generate data.csv -o core --trees 3").stderr
        assert Path("core/arf_core.v").read_text().startswith(f"// {trees} trees\n")
        assert Spec.load(saved).learner.trees == 7
        as_json("generate --spec core/arf.toml -o core")


@pytest.mark.parametrize("option", ["--predictions", "--windows"])
def test_an_output_replaces_only_its_like(option):
    Path("test.csv").write_text("x,y\n1,a\n")
    command = f"run led-abrupt-2 --limit 10 {option} test.csv"
    assert "--force" in CliRunner().invoke(main, command).stderr
    assert Path("test.csv").read_text() == "x,y\n1,a\n"
    assert [CliRunner().invoke(main, again).exit_code for again in (f"{command} --force", command)] == [0, 0]


@pytest.mark.parametrize("option", ["--save", "--report"])
def test_a_dash_names_no_file(option):
    assert "name a file" in CliRunner().invoke(main, f"run led-abrupt-2 --limit 10 {option} -").stderr


def test_an_output_named_gz_is_compressed():
    as_json("run data.csv --predictions out.csv --windows w.csv")
    as_json("run data.csv --predictions out.csv.gz --windows w.csv.gz")
    for name in ("out.csv", "w.csv"):
        assert gzip.decompress(Path(f"{name}.gz").read_bytes()) == Path(name).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "file"),
    [
        ("--waves data.csv", "waves.fst"),
        ("data.csv --waves", "waves.fst"),
        ("--waves w.fst data.csv", "w.fst"),
    ],
)
def test_waves_never_take_the_data(monkeypatch, arguments, file):
    def bench(spec, samples, simulator, waves):
        raise ArfError(f"{len(samples.codes)} rows to {waves}")

    monkeypatch.setattr("arf_sim.bench.simulate", bench)
    assert f"800 rows to {file}" in invoke(f"simulate {arguments}").stderr


def test_progress_and_lack_of_memory_are_reported(monkeypatch):
    def build(spec):
        logging.getLogger("arf_sim.model").info("building")
        raise MemoryError

    monkeypatch.setattr("arf_sim.model.Model", build)
    for _ in range(2):
        result = invoke("run data.csv")
        assert (result.exit_code, result.stdout) == (1, "")
        assert result.stderr.startswith("building\nError: out of memory")


@pytest.mark.parametrize("command", ["init", "estimate"])
def test_a_board_without_external_memory_takes_no_banks(command):
    options = "led-abrupt-2 --board ulx3s-85f --set statistics_banks=4"
    assert "only an Alveo card" in CliRunner().invoke(main, f"{command} {options}").stderr
