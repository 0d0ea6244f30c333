"""The page says what the run did, whatever its data and however it ended."""

import csv
import json
import signal
from collections import Counter
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from arf_fpga.report.timeline import MOST_WINDOWS
from arf_sim.model import Model
from command_line import as_json, invoke, refused
from host.report.pages import Page, run, write_table

AWKWARD = ["</script>", "=1+1", "module", 'a"; b', "größe", "<img src=x>", "{{ 1+1 }}"]


def read_csv(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_the_page_agrees_with_the_predictions_and_windows_of_a_run_without_it():
    plain = run("data.csv --predictions p.csv --windows w.csv --window 50", page=None)
    assert run("data.csv") | {"seconds": 0} == plain | {"seconds": 0}
    page, rows = Page(), read_csv("p.csv")
    labels = [row["label"] for row in rows]
    for (first, last, shown), window in zip(page.windows(), read_csv("w.csv"), strict=True):
        assert (first, last) == (int(window["first_row"]), int(window["last_row"]))
        assert float(shown["This forest"]) == pytest.approx(100 * float(window["accuracy"]))
        assert (shown["Warnings"], shown["drifts"]) == (window["drift_warnings"], window["drifts"])
        repeats = [labels[row] == (labels[row - 1] if row else "high") for row in range(first, last + 1)]
        assert float(shown["No-change"]) == pytest.approx(100 * np.mean(repeats))
    assert plain["drifts"] and f"Drifts {plain['drifts']}" in page["drifts"]
    assert f"Majority {plain['majority']:.2%}" in page["accuracy"]
    pairs = Counter((row["label"], row["prediction"]) for row in rows)
    for label in ("high", "low"):
        assert f"{label} {pairs[label, 'high']:,} {pairs[label, 'low']:,}" in page["confusion"]
    assert "Roots level" in page["features"]
    assert "level ≤ 4" in page["tree"] or "level ≤ 3" in page["tree"]


def test_hardware_figures_are_those_of_estimate_and_say_so():
    run("data.csv --board ulx3s-45f --limit 100")
    estimated = as_json("estimate data.csv --board ulx3s-45f")
    text = Page()["hardware"]
    assert f"Cycles estimated cycles per sample {estimated['cycles_per_sample']:.1f}" in text
    assert f"Resources on ulx3s-45f estimated LUTs {estimated['lut']:,} of" in text
    assert ("does not fit" in text) != estimated["fits"]


def test_awkward_names_stay_text_and_nothing_is_fetched():
    random = np.random.default_rng(0)
    picks = random.integers(0, len(AWKWARD), (4000, len(AWKWARD)))
    labels = picks[np.arange(len(picks)), picks[:, 0] % 2 + 1]
    write_table([*AWKWARD, "<b>"], np.array(AWKWARD)[np.column_stack([picks, labels])], "<a>.csv")
    run("<a>.csv --header")
    page = Page()
    assert not page.tags & {"script", "img", "a", "iframe"}
    assert {value for name, value in page.attributes if name in ("src", "href")} == {"data:,"}
    assert "url(" not in page["top"]
    assert "<a>.csv" in page["top"] and "predicted <b>" in page["top"]
    for name in AWKWARD:
        assert name in page["confusion"] and name in page["features"]
    assert any(f"{name} = " in page["tree"] for name in AWKWARD[:3])


def test_a_long_stream_keeps_few_windows_that_cover_every_row():
    figures = run("led-abrupt-2 --limit 41003 --trees 1")
    windows = Page().windows()
    assert MOST_WINDOWS // 2 <= len(windows) <= MOST_WINDOWS
    assert [first for first, _, _ in windows] == [0, *(last + 1 for _, last, _ in windows[:-1])]
    sizes = [last + 1 - first for first, last, _ in windows]
    assert sum(sizes) == 41003
    shares = [float(shown["This forest"]) for _, _, shown in windows]
    assert np.average(shares, weights=sizes) == pytest.approx(100 * figures["accuracy"], abs=0.05)


def test_many_classes_and_features_give_a_small_page():
    random = np.random.default_rng(0)
    labels = random.integers(0, 100, 1200)
    x = labels[:, None] + random.integers(0, 4, (len(labels), 500))
    write_table(
        [*(f"f{n}" for n in range(500)), "y"], [[*row, f"c{y}"] for row, y in zip(x, labels, strict=True)]
    )
    run("data.csv --trees 3")
    page = Page()
    assert "100 classes" in page["confusion"] and "Commonest mistakes" in page["confusion"]
    assert "of 500 features" in page["features"]
    assert Path("page.html").stat().st_size < 400_000


@pytest.mark.parametrize("rows", [1, 49, 51])
def test_a_run_too_short_for_a_split(rows):
    run(f"data.csv --limit {rows} --set grace=256 --set poisson_mean=1")
    page = Page()
    assert [window[:2] for window in page.windows()] == [(0, rows - 1)]
    assert "no voting tree has a split" in page["features"]


def test_rows_without_labels():
    assert invoke("init data.csv").exit_code == 0
    write_table(["level", "noise", "state"], [[1, 2, ""]] * 120)
    run("data.csv --spec forest.toml")
    assert "No row of this run had a label" in Page()["accuracy"]


@pytest.mark.parametrize(
    "room", ["--spare-classes 1 --spare-categories 1", "--spare-classes 0 --spare-categories 0 --grow"]
)
def test_classes_and_categories_that_came_later_have_their_names(room):
    early = [["red", "stop"], ["green", "go"], ["blue", "go"]]
    write_table(["light", "action"], early * 20)
    assert invoke(f"init data.csv --trees 2 {room}").exit_code == 0
    write_table(["light", "action"], early * 20 + [["amber", "wait"], ["green", "go"], ["blue", "go"]] * 300)
    figures = run("data.csv --spec forest.toml --compare river --no-recency")
    page = Page()
    assert "wait 300" in page["confusion"] and "light = amber" in page["tree"] and "wait (" in page["tree"]
    assert figures["river_accuracy"] > 0.8


def test_after_a_checkpoint_the_charts_go_on_and_the_totals_are_whole():
    run("data.csv --label-delay 3", page="whole.html")
    run("data.csv --label-delay 3 --limit 1000 --save c")
    run("data.csv --load c --save c")
    whole, page = Page("whole.html"), Page()
    assert "continued a checkpoint at row 1,000" in page["top"]
    assert page.windows() == whole.windows()[20:]
    assert all(page[section] == whole[section] for section in ("confusion", "features", "tree"))
    run("data.csv --load c")  # which has no new row
    assert Page()["tree"] == whole["tree"]


def test_a_stopped_run_reports_the_rows_that_it_saved(monkeypatch):
    steps, process = count(1), Model.process

    def interrupted(model, samples):
        if len(samples.modes) and next(steps) == 4:
            signal.raise_signal(signal.SIGINT)
        return process(model, samples)

    monkeypatch.setattr(Model, "process", interrupted)
    result = invoke("run data.csv --trees 2 --save c --report page.html --compare river --json")
    page = Page()
    assert result.exit_code == 130 and "was stopped" in page["top"]
    assert page.windows()[-1][1] + 1 == json.loads(result.stdout)["samples"] == 200
    assert "river's forest" in page.windows()[-1][2]


def test_river_gets_the_same_rows_and_late_labels():
    from river.forest import ARFClassifier

    figures = run("data.csv --limit 1700 --trees 2 --seed 5 --label-delay 30 --compare river")
    rows = [
        ({"level": float(row["level"]), "noise": float(row["noise"])}, int(row["state"] == "low"))
        for row in read_csv("data.csv")[:1700]
    ]
    forest, hits = ARFClassifier(n_models=2, seed=5), 0
    for number, (x, y) in enumerate(rows):
        hits += (forest.predict_one(x) or 0) == y
        if number >= 30:
            forest.learn_one(*rows[number - 30])
    assert figures["river_accuracy"] == hits / len(rows)
    assert f"river's forest {hits / len(rows):.2%}" in Page()["accuracy"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--report data.csv", "is an input of this command"),
        ("--report notes.txt", "ends in .html"),
        ("--report absent/page.html", "there is no folder absent"),
        ("--report p.html --predictions p.html", "give each its own file"),
        ("--compare river", "add --report"),
        ("--report p.html --compare river", "pip install 'arf-fpga[river]'"),
    ],
)
def test_refusals_come_before_the_run_and_change_no_file(options, message, monkeypatch):
    monkeypatch.setattr("arf_fpga.cli.commands.run.options.find_spec", lambda name: None)
    monkeypatch.delattr(Model, "process")
    Path("notes.txt").write_text("mine")
    result = refused(f"run data.csv {options}")
    assert result.exit_code == 1 and message in result.stderr
