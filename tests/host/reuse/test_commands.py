"""`run`, checkpoints, `generate` and the benchmark, with reuse."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from arf_fpga.backends import open_backend
from arf_fpga.benchmark.recurring import Recurring
from arf_fpga.checkpoint import Checkpoint
from arf_hdl.errors import ArfError
from checkout import DOCS
from command_line import as_json, invoke
from host.reuse.scenario import recurring_stream, reusing_spec

PAGE = DOCS / "reuse.md"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(dict(Recurring("rule", 2000).columns(0)))[:12_000].to_csv("data.csv", index=False)


def run(options):
    figures = as_json(f"run data.csv {options}")
    return {key: value for key, value in figures.items() if key not in ("seconds", "since_load")}


def test_run_reports_the_reuse_rate_and_the_pool():
    plain, reusing = run(""), run("--set reuse=true")
    assert 0 < reusing["reuse_rate"] < 1 and reusing["reused_trees"] >= 10
    assert 10 * reusing["pool_states"] >= reusing["pool_trees"] >= 20
    assert reusing["accuracy"] > plain["accuracy"] and "reuse_rate" not in plain
    text = invoke("run data.csv --set reuse=true --report report.html").stdout
    assert "reuse rate" in text and "trees in the pool" in Path("report.html").read_text()


def test_a_checkpoint_holds_the_pool():
    unbroken = run("--set reuse=true --label-delay 3 --save whole")
    run("--set reuse=true --label-delay 3 --limit 8150 --save part")
    assert run("--load part --save part") == unbroken
    np.testing.assert_array_equal(*(Checkpoint.load(Path(name)).state for name in ("whole", "part")))


def test_the_state_can_move_at_any_stage_of_a_search():
    samples, unbroken, moved = (
        recurring_stream(8000),
        *(open_backend("model", reusing_spec()) for _ in range(2)),
    )
    scores, stages = [], set()
    for start in range(0, 8000, 25):
        scores.append(moved.process(samples.part(start, start + 25)).scores)
        if search := moved._exchange.memory.search:
            stages.add(search.match is None)
            state, moved = moved.read_state(), open_backend("model", reusing_spec())
            moved.write_state(state)
    assert stages == {False, True}
    np.testing.assert_array_equal(np.concatenate(scores), unbroken.process(samples).scores)
    np.testing.assert_array_equal(moved.read_state(), unbroken.read_state())


def in_record(**changes):
    def change(pool):
        text = json.dumps(json.loads(pool[1 : 1 + pool[0]].tobytes()) | changes).encode()
        record = np.frombuffer(text + b" " * (-len(text) % 4), np.uint32)
        return np.concatenate([np.array([len(record)], np.uint32), record, pool[1 + pool[0] :]])

    return change


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda pool: pool[:0], "lacks its pool"),
        (lambda pool: pool[:9], "its record is not valid"),
        (lambda pool: pool[:-1], "a tree is cut short"),
        (lambda pool: np.append(pool, pool[-1]), "contradict"),
        (in_record(sides=[0]), "contradict"),
        (in_record(due=0), "contradict"),
        (in_record(troubled=[99]), "contradict"),
        (in_record(credit=float("nan")), "contradict|not valid"),
    ],
)
def test_a_damaged_pool_is_refused(damage, cause):
    run("--set reuse=true --limit 5000 --save saved")
    saved = Checkpoint.load(Path("saved"))
    replace(saved, state=np.concatenate([saved.image, damage(saved.state[len(saved.image) :])])).save(
        Path("saved")
    )
    with pytest.raises(ArfError, match=f"saved is damaged: pool.u32: .*({cause})"):
        Checkpoint.load(Path("saved"))


def test_generate_takes_the_cores_state_from_a_checkpoint():
    run("--set reuse=true --trees 2 --set depth=2 --limit 3000 --save saved")
    assert invoke("generate --load saved -o core").exit_code == 0
    words = [
        line for line in Path("core/arf_state.hex").read_text().splitlines() if not line.startswith("//")
    ]
    assert len(words) == len(Checkpoint.load(Path("saved")).image)


def test_the_benchmark_gives_the_cumulative_gain_and_a_sensitivity_table(tmp_path, monkeypatch):
    monkeypatch.setenv("ARF_FPGA_CACHE", str(tmp_path / "cache"))
    Path("page.md").write_text(PAGE.read_text())
    invoke("benchmark reuse --page page.md --table recurring --table epsilon --seeds 1 --rows 12000")

    plain, reusing = run(""), run("--set reuse=true")
    gain = f"{100 * (reusing['accuracy'] - plain['accuracy']) * 12:,.1f}"
    expected = [gain, f"{reusing['reuse_rate']:.2f}", str(reusing["pool_trees"])]
    page = Path("page.md").read_text()
    recurring = page[page.index("begin recurring") :].splitlines()[3]
    assert [cell.strip() for cell in recurring.split("|")[-4:-1]] == expected
    assert "Cumulative gain" in Path("page-recurring.svg").read_text()
    epsilon = page[page.index("begin epsilon") :].splitlines()[3:7]
    rates = [float(line.split("|")[-3]) for line in epsilon]
    assert rates[0] > rates[-1] and rates[1] == float(expected[1])


def test_a_loaded_forest_takes_other_settings_of_the_pool():
    assert run("--set reuse=true --limit 7000 --save saved")["pool_trees"] > 10
    assert run("--load saved --set reuse_pool=1")["pool_trees"] <= 10
