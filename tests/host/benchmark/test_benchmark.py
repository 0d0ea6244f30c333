import json
import re
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from arf_boards.boards import choose_board
from arf_boards.estimate import estimate
from arf_boards.estimate.logic import PRICES
from arf_fpga.benchmark import forest_run
from arf_fpga.benchmark.accuracy import peers
from arf_fpga.benchmark.accuracy.plan import Plan
from arf_fpga.benchmark.datasets import Dataset, find_real
from arf_fpga.benchmark.hardware import calibration
from arf_fpga.benchmark.hardware.core_run import Area
from arf_fpga.benchmark.page import rewrite_sections
from arf_fpga.coding.encoding import Encoder
from arf_hdl.cache import cache_root
from arf_hdl.spec import Hardware, Learner
from checkout import DOCS
from command_line import as_json, invoke

PAGE = DOCS / "accuracy.md"
USERS_CACHE = cache_root()
TABLES = ("large", "ridder", "real", "speed")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARF_FPGA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(peers, "find_spec", lambda name: name == "river" or None)
    Path("page.md").write_text(PAGE.read_text())
    rewrite_sections(Path("page.md"), dict.fromkeys(TABLES, "old"))
    numbers = np.random.default_rng(0).random(600)
    rows = (f"{x},{'abc'[row % 3]},{'up' if x > 0.4 else 'down'}\n" for row, x in enumerate(numbers))
    Path("elec.csv").write_text("x,kind,y\n" + "".join(rows))


def benchmark(options):
    return invoke(f"benchmark accuracy --page page.md --data . {options}")


def run(options):
    return as_json(f"run {options}")


def section(name):
    return re.search(f"begin {name} -->\n(.*?)\n<!-- end", Path("page.md").read_text(), re.DOTALL)[1]


def table_rows(name, stream):
    lines = (line for line in section(name).splitlines() if line.startswith(f"| {stream} "))
    return [[cell.strip(" *") for cell in line.split("|")[2:-1]] for line in lines]


def percent(share):
    return f"{100 * share:.2f}"


def plan(**changes):
    options = {"folder": Path(), "moa_jar": None, "seeds": 1, "rows": None, "cycle_rows": 0, "settings": {}}
    return Plan(**options | changes)


def test_real_tables_agree_with_run_and_come_from_the_cache_next_time(caplog):
    assert benchmark("--table real --table speed --rows 500").exit_code == 0
    assert "arf-fpga[moa]" in caplog.text
    assert "weather is left out" in caplog.text
    prompt, late = table_rows("real", "elec")
    ours, plain, delayed = (
        run(f"elec.csv --limit 500 {more}") for more in ("", "--no-recency", "--label-delay 100")
    )
    assert prompt[:4] == ["500", *map(percent, (ours["no_change"], ours["accuracy"], plain["accuracy"]))]
    assert (float(prompt[4]) > 80, prompt[5:]) == (True, ["-", "-"])
    assert late[1:3] == [percent(delayed["no_change"]), percent(delayed["accuracy"])]
    [[_, our_speed, river_speed, _, ratio]] = (
        [c.replace(",", "") for c in row] for row in table_rows("speed", "elec")
    )
    assert float(ratio) == pytest.approx(float(our_speed) / float(river_speed), rel=0.02, abs=0.06)
    assert section("large") == "old"

    outputs = [Path(name) for name in ("page.md", "page-real.svg", "page-speed.svg")]
    before = [path.read_bytes() for path in outputs]
    benchmark("--table real --table speed --rows 500")
    assert [path.read_bytes() for path in outputs] == before  # a second run would have other timings


def test_the_papers_table_states_what_was_run(monkeypatch):
    monkeypatch.setattr("arf_fpga.benchmark.accuracy.plan.TABLE_III", ["led-abrupt-2"])
    assert benchmark("--table large --seeds 2 --rows 900 --cycle-rows 0 --set trees=3").exit_code == 0
    accuracies = [
        run(f"led-abrupt-2 --preset large --trees 3 --limit 900 --seed {s}")["accuracy"] for s in (0, 1)
    ]
    [row] = table_rows("large", "led-abrupt-2")
    assert row[:4] == ["900", "2", percent(np.mean(accuracies)), percent(np.std(accuracies, ddof=1))]
    assert row[4:8] == ["67.78", "66.52", "72.42", "3"]
    assert 3 <= float(row[8]) <= 6
    assert "`trees=3`" in section("large")


def test_the_papers_rows_have_their_trees_seeds_and_cycle_runs():
    runs = plan(seeds=3, rows=5000, cycle_rows=100_000).paper_runs("large")
    assert [runs[name].seeds[0].learner.trees for name in ("agrawal-mixed-3", "led-mixed-3")] == [100, 60]
    seeds, cycles = runs["led-mixed-3"]
    assert [job.learner.seed for job in seeds] == [0, 1, 2]
    assert (cycles.backend, cycles.rows, cycles.learner.seed) == ("rtl", 5000, 0)


def test_keys_follow_the_data_and_only_ours_follow_the_source(monkeypatch):
    def keys():
        runs = plan().real_runs["elec"]
        return runs.ours.key(), runs.river.key()

    ours, river = keys()
    monkeypatch.setattr(forest_run, "source_digests", lambda backend: ["edited"])
    edited = keys()
    assert (edited[0] != ours, edited[1]) == (True, river)
    Path("elec.csv").write_text("x,y\n1,a\n2,b\n")
    assert all(new != old for new, old in zip(keys(), edited, strict=True))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--page elec.csv", "<!-- begin large -->"),
        ("--table real --data cache", "--data"),
        ("--table large --set tres=3", "learner.trees"),
    ],
)
def test_errors_come_before_any_run(options, message):
    Path("cache").mkdir()
    result = benchmark(options)
    assert (result.exit_code, message in result.stderr, list(Path("cache").iterdir())) == (1, True, [])


def fetched_bits(monkeypatch, name, **fetchers):
    monkeypatch.setitem(sys.modules, "sklearn", SimpleNamespace(datasets=SimpleNamespace(**fetchers)))
    with find_real(name, None)._replace(binary=True).open(Learner(), Hardware()) as (spec, source):
        [rows] = Encoder(spec).read(source)
    names = np.array([feature.name for feature in spec.features])
    return spec, [names[row == 1].tolist() for row in rows.codes]


def test_covertype_is_fetched_and_keeps_its_bits(monkeypatch):
    data = np.hstack([np.ones((2, 10)), np.eye(44)[[0, 43]]])
    table = SimpleNamespace(data=data, target=np.array([5, 2]), feature_names=[f"c{i}" for i in range(54)])
    spec, bits = fetched_bits(monkeypatch, "covtype", fetch_covtype=lambda: table)
    assert (len(spec.features), spec.label.classes, bits) == (44, ("2", "5"), [["c10_1"], ["c53_1"]])


def test_kdd99_is_fetched_and_made_binary(monkeypatch):
    counts = "land wrong_fragment urgent num_failed_logins logged_in root_shell su_attempted num_shells"
    names = f"protocol_type flag {counts} num_access_files is_host_login is_guest_login".split()
    data = np.array([[b"icmp", b"SF", 0, 3, *[0] * 9], [b"tcp", b"OTH", *[0] * 10, 1]], object)
    table = SimpleNamespace(data=data, target=np.array([b"smurf.", b"normal."], object), feature_names=names)
    spec, bits = fetched_bits(monkeypatch, "kdd99", fetch_kddcup99=lambda: table)
    assert (len(spec.features), spec.label.classes) == (42, ("normal.", "smurf."))
    assert bits == [["flag_SF", "wrong_fragment_3"], ["protocol_type_tcp", "is_guest_login_1"]]


@pytest.mark.parametrize("delay", [0, 1, 100])
def test_moa_gets_its_labels_as_late_as_ours(moa_jar, monkeypatch, delay):
    evaluate = peers.MoaRun.evaluate
    monkeypatch.setattr(peers.MoaRun, "evaluate", lambda job, _, at: evaluate(job, "functions.NoChange", at))
    runs = plan(moa_jar=moa_jar).real_runs["elec"]
    ours, moa = (replace(job, label_delay=delay).measure() for job in (runs.ours, runs.moa))
    assert (moa.rows, moa.accuracy) == (600, ours.no_change)


def test_the_hardware_table_agrees_with_run(monkeypatch):
    monkeypatch.setenv("ARF_FPGA_CACHE", str(USERS_CACHE))  # or the simulators would be fetched again
    monkeypatch.setattr("arf_fpga.benchmark.hardware.plan.PAPER_STREAMS", ())
    monkeypatch.setattr(
        "arf_fpga.benchmark.hardware.plan.HardwarePlan._datasets", {"elec": Dataset("agrawal-abrupt-2")}
    )
    Path("page.md").write_text(PAGE.with_name("hardware.md").read_text())
    assert invoke("benchmark hardware --page page.md --table cycles --rows 3000").exit_code == 0
    figures = run("agrawal-abrupt-2 --backend rtl --limit 3000")
    [row] = table_rows("cycles", "`default`")
    spent, latency = figures["cycle_breakdown"], figures["latency"]
    assert row[2:5] == [
        percent(figures["accuracy"]),
        f"{spent['visits']:.2f}",
        f"{figures['cycles_per_sample']:.2f}",
    ]
    assert row[-2:] == [str(latency["typical"]), str(latency["worst"])]


def test_calibration_finds_the_prices_behind_its_areas():
    areas = {
        job: Area(estimate(job.spec, choose_board(None, job.family)).resources._asdict(), 0, [])
        for job in calibration.JOBS
    }
    prices = json.loads(PRICES.read_text())
    for family, fitted in calibration.fit_prices(areas).items():
        assert fitted["lut"] == pytest.approx(prices[family]["lut"], rel=0.05, abs=0.5)
