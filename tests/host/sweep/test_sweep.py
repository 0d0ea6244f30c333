"""A sweep's rows, how its table is continued, and what it refuses."""

import re
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import pytest

from arf_boards.resources import Resources
from arf_fpga.request import Request
from arf_fpga.sweep.table import open_table
from arf_fpga.sweep.tradeoffs import Candidate, best_tradeoffs, front
from command_line import as_json, invoke
from host.report.pages import run, write_table
from host.sweep.sweeps import GRID, refusal, sweep, table

pytestmark = pytest.mark.usefixtures("calls")


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("data.csv", "--label-delay 7 --label-fraction 0.5 --ignore noise --set depth=3"),
        ("data.csv", "--integer level=s20 --no-recency"),
        ("agrawal-abrupt-2", "--limit 500"),
    ],
)
def test_each_row_is_what_run_and_estimate_give(data, options):
    rows = sweep(f"--grid trees=3 --seed 4 --seeds 2 --board ulx3s-45f {options}", data)["rows"]
    assert [row["seed"] for row in rows] == [4, 5]
    for row in rows:
        figures = run(f"{data} --trees 3 --seed {row['seed']} {options}", page=None)
        assert all(row[key] == figures[key] for key in ("samples", "accuracy", "kappa", "drifts"))
    described = re.sub(r"--label-\w+ \S+|--no-recency", "", options)
    estimated = as_json(f"estimate {data} --trees 3 --board ulx3s-45f {described}")
    assert all(rows[0][key] == estimated[key] for key in (*Resources._fields, "cycles_per_sample", "fits"))
    assert (rows[0]["cycles_method"], rows[0]["area_method"]) == ("estimated", "estimated")


def test_a_specification_that_grows_gives_what_run_gives():
    assert invoke("init data.csv --spare-classes 0 --grow").exit_code == 0
    Path("data.csv").write_text(Path("data.csv").read_text() + "150,1,extreme\n" * 40)
    (row,) = sweep("--spec forest.toml --grid trees=2")["rows"]
    assert row["accuracy"] == run("data.csv --spec forest.toml --trees 2", page=None)["accuracy"]


def test_the_file_is_opened_once_and_layouts_share_their_runs(calls, monkeypatch):
    opened, original = [], Request.open
    monkeypatch.setattr(
        Request, "open", lambda *given, **named: opened.append(1) or original(*given, **named)
    )
    result = sweep("--grid hardware.lanes=1,2,2 --grid trees=2,4 --grid seed=3,9")
    assert (len(opened), len(calls), len(table())) == (1, 4, 8)
    for best in result["best"]:
        runs = [row for row in result["rows"] if best["settings"].items() <= row.items()]
        assert (best["seeds"], best["accuracy"]) == (2, fmean(row["accuracy"] for row in runs))


def test_without_options_it_varies_trees_and_slots_and_names_its_own_files():
    result = invoke("sweep data.csv --limit 100")
    assert "Cycles are estimated; area is estimated, for ulx3s-85f" in result.stdout
    assert {(row[0][1], row[1][1]) for row in table("data-sweep.csv")} == {
        (trees, slots) for trees in ("5", "10", "20") for slots in ("16", "32", "64")
    }
    assert Path("data-sweep.svg").exists()


def test_presets_are_an_axis(calls):
    sweep("--grid preset=default,fast --trees 2")
    assert [spec.learner.delay for _, spec, _ in calls] == [8, 31]
    assert sweep("--grid preset=fast,default --trees 2")["new_rows"] == 0


def test_without_a_board_external_statistics_are_estimated_for_a_card():
    rows = sweep("--grid statistics_banks=0,4 --limit 100")["rows"]
    assert [row["board"] for row in rows] == ["alveo-u55c"] * 2


def test_synthesised_area_is_labelled_and_serves_every_seed(monkeypatch):
    asked = []
    monkeypatch.setattr(
        "arf_fpga.sweep.runner.synthesise",
        lambda method, spec, family: asked.append(family) or Resources(lut=50_000 * spec.learner.trees),
    )
    rows = sweep("--grid trees=1,2 --seeds 2 --synthesize")["rows"]
    assert asked == ["ecp5"] * 2
    assert {(row["lut"], row["fits"], row["area_method"]) for row in rows} == {
        (50_000, True, "synthesised"),
        (100_000, False, "synthesised"),
    }


def test_a_larger_grid_adds_only_what_is_new(calls):
    sweep("--grid slots=32 --grid trees=3")
    first = Path("t.csv").read_text()
    assert sweep()["new_rows"] == 7 and len(calls) == 8
    assert Path("t.csv").read_text().startswith(first)
    narrowed = sweep("--grid trees=1 --grid slots=2")
    assert (narrowed["new_rows"], len(narrowed["rows"]), len(table())) == (0, 1, 8)


@pytest.mark.parametrize(("cut", "redone"), [(1, 0), (3, 1), (90, 1)])
def test_a_line_cut_short_is_done_again(cut, redone):
    sweep()
    whole = table()
    Path("t.csv").write_bytes(Path("t.csv").read_bytes()[:-cut])
    assert sweep()["new_rows"] == redone and table() == whole
    assert sweep(f"{GRID} --seed 1")["new_rows"] == 4 and set(whole) < set(table()) and len(table()) == 12


def test_a_table_that_a_spreadsheet_has_sorted_and_saved_is_continued():
    grid = "--grid background=true,false --grid poisson_mean=6 --grid drift_delta=0.00001"
    sweep(grid)
    header, *lines = Path("t.csv").read_text().splitlines()
    text = "\r\n".join([header, *reversed(lines), ""]).replace("true", "TRUE").replace("6.0,", "6,")
    Path("t.csv").write_text(text.replace("1e-05", "1.00E-05"), encoding="utf-8-sig", newline="")
    assert sweep(f"{grid} --seeds 2")["new_rows"] == 2 and len(table()) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (f"{GRID} --set depth=3", "other settings"),
        (f"{GRID} --preset fast", "other settings"),
        (f"{GRID} --label-delay 1", "other settings"),
        (f"{GRID} --board ulx3s-45f", "other settings"),
        (f"{GRID} --backend rtl", "other settings"),
        (f"{GRID} --limit 999", "other rows"),
        (f"{GRID} --ignore noise", "other rows"),
        ("--grid trees=1,3", "is a sweep over trees, slots, seed"),
    ],
)
def test_results_of_other_options_are_never_mixed_in(options, message):
    sweep("--grid trees=7 --grid slots=8")
    assert message in refusal(options)


def test_data_is_known_by_its_rows_and_not_its_name():
    sweep()
    Path("data.csv").rename("moved.csv")
    assert sweep(data="moved.csv")["new_rows"] == 0
    Path("data.csv").write_text("high".join(Path("moved.csv").read_text().rsplit("low", 1)))
    assert "other rows" in refusal(GRID)


def test_results_of_another_version_are_never_mixed_in(monkeypatch):
    sweep()
    monkeypatch.setattr("arf_fpga.cli.commands.sweep.running.learner_and_gateware", lambda: "newer")
    assert "another version" in refusal(GRID)
    assert "a worker has another version" in refusal(f"{GRID} -o new.csv")


@pytest.mark.parametrize("content", [b"a,b\n1,2\n", b"no line end", b"\xff\x00\x01", b"\n"])
@pytest.mark.parametrize("name", ["t.csv", "t.svg"])
def test_an_unrelated_file_is_left_alone(name, content):
    Path(name).write_bytes(content)
    assert f"{name} exists and is not" in refusal(GRID)


def test_a_damaged_line_is_named():
    sweep()
    Path("t.csv").write_text(Path("t.csv").read_text().replace(",1000,", ",many,", 1))
    assert "line 2" in refusal(GRID)


def test_two_sweeps_cannot_share_a_table():
    with open_table(Path("t.csv"), ["trees", "slots"]):
        assert "another sweep is writing" in refusal(GRID)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--grid tres=1,2", "did you mean learner.trees"),
        ("--grid trees", "such as trees=5,10,20"),
        ("--grid trees=1,,2", "such as trees=5,10,20"),
        ("--grid slots=2,3", "at slots=3 seed=0: learner: slots: must be a power of two"),
        ("--grid trees=4,2 --grid lanes=1,4", "at trees=2 lanes=4 seed=0"),
        ("--grid trees=1 --grid learner.trees=2", "twice"),
        ("--grid trees=1,2 --trees 3", "both in --grid and fixed"),
        ("--grid preset=default,huge", "there is no preset 'huge'"),
        ("--grid seed=1,2 --seeds 2", "leave one out"),
        ("--set trees=5,10", "--grid trees=5,10"),
        ("--seeds 100000", "900,000 points"),
        ("-o data.csv", "is an input"),
        ("-o absent/t.csv", "there is no folder"),
        ("--plot t.png", "ends in .svg"),
        ("--jobs 2 --scheduler tcp://127.0.0.1:1", "leave one out"),
    ],
)
def test_a_bad_grid_is_refused_before_any_run(options, message, calls):
    assert message in refusal(options)
    assert not calls


def test_a_forest_that_is_too_large_for_the_data_is_refused_before_any_run(calls, monkeypatch):
    monkeypatch.setattr("arf_hdl.state.layout.MAX_STATE_BYTES", 2**20)
    assert "at trees=1024 seed=0: this forest's state" in refusal("--grid trees=1,1024")
    assert not calls


@pytest.mark.parametrize("name", ["</script>", "=1+1", "module", 'a"; b', "größe", "]]>&\x01"])
def test_awkward_names_stay_text(name):
    write_table([f"{name}2", name], [[row % 7, [name, "other"][row % 7 > 2]] for row in range(100)])
    sweep("--grid trees=1,2")
    texts = list(ElementTree.parse("t.svg").getroot().itertext())
    assert f"data.csv: predicting {name}".replace("\x01", "\ufffd") in texts
    assert {"Cycles a sample, estimated", "LUTs, estimated"} <= set(texts)
    assert all(re.fullmatch(r"-?[\w.-]*", cell) for row in table() for _, cell in row)


def test_the_best_tradeoffs_are_clearly_better_in_something():
    def candidate(name, accuracy, cycles, lut, fits=True):
        costs = {"cycles_per_sample": cycles, "lut": lut, "bram": 1, "uram": 0}
        return Candidate({"name": name}, 1, accuracy, None, costs, fits)

    found = [
        candidate("too large", 0.95, 10, 1010, fits=False),
        candidate("fits", 0.94, 10, 1000),
        candidate("beaten", 0.93, 11, 1000),
        candidate("barely smaller", 0.92, 10, 990),
        candidate("barely faster", 0.91, 4.9, 2000),
        candidate("fast", 0.91, 5, 1000),
        candidate("small", 0.80, 50, 100),
    ]
    assert [best.settings["name"] for best in best_tradeoffs(found)] == ["too large", "fits", "fast", "small"]
    assert [step.costs["lut"] for step in front(found, "lut")] == [100, 990, 1000, 1010]
