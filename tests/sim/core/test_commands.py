"""The default core, through the commands that users type."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from arf_boards.synthesis.yosys import Placement, synthesize
from arf_hdl.errors import ArfError
from arf_hdl.export.verilog import core_verilog, design_key
from arf_sim.bench import launch
from sim.core.scenario import drifting_stream, small_spec

STREAM = "agrawal-abrupt-2"


def arf_fpga(*arguments, **env):
    command = [Path(sys.executable).with_name("arf-fpga"), *map(str, arguments), "--json"]
    finished = subprocess.run(command, capture_output=True, text=True, env=os.environ | env, check=False)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def test_run_on_the_verilog_equals_the_model_across_a_drift():
    figures = arf_fpga("run", STREAM, "--backend", "rtl", "--check", "--limit", 55000)
    assert figures["accuracy"] > 0.93
    assert figures["drifts"] >= 10
    assert 10 <= figures["cycles"] / figures["samples"] <= 15
    spent, latency = figures["cycle_breakdown"], figures["latency"]
    assert sum(spent.values()) == pytest.approx(figures["cycles_per_sample"])
    assert 10 < spent["visits"] <= figures["cycles_per_sample"] <= 1.15 * spent["visits"]
    assert spent["tokens"] > 0 and spent["back_pressure"] == 0 and spent["idle"] < 0.1
    assert 3 * 12 < latency["least"] <= latency["typical"] < latency["worst"]


def test_simulate_on_icarus_writes_waves(tmp_path):
    waves = tmp_path / "waves.fst"
    options = ["--trees", 2, "--set", "depth=2", "--limit", 40, "--waves", waves]
    figures = arf_fpga("simulate", STREAM, "--simulator", "icarus", *options)
    assert (figures["samples"], figures["mismatches"]) == (40, 0)
    assert waves.stat().st_size > 1000


def test_simulate_stops_at_the_first_difference(monkeypatch):
    spec, other = (small_spec(trees=1, depth=3, seed=seed) for seed in (1, 0))
    monkeypatch.setattr(launch, "simulated_key", lambda _: design_key(other))
    monkeypatch.setattr(launch, "simulated_verilog", lambda _: core_verilog(other))
    report = launch.simulate(spec, drifting_stream(200), simulator="icarus")
    assert report.mismatches == 1
    assert 0 < report.samples < 150
    assert "the model has" in report.first_difference


def test_generate_repeats_itself_and_fits_block_ram(tmp_path):
    folders = [tmp_path / "first", tmp_path / "second"]
    for number, folder in enumerate(folders):
        arf_fpga("generate", STREAM, "-o", folder, "--name", "loans", PYTHONHASHSEED=str(number))
    first, second = ({path.name: path.read_text() for path in folder.iterdir()} for folder in folders)
    assert first == second
    endings = ".core .toml _axi.h _axi.v _bench.v _core.h _core.v _ports.md _results.hex _samples.hex"
    assert sorted(first) == [f"loans{ending}" for ending in endings.split()]
    verilog = first["loans_core.v"]
    lines = (verilog + first["loans_axi.v"] + first["loans_bench.v"]).splitlines()
    modules = [line.split()[1].lstrip("\\") for line in lines if line.startswith("module ")]
    assert all(module.startswith("loans_") for module in modules)

    large = [memory for memory in synthesize(verilog, "loans_core", "ecp5").memories if memory.bits > 8192]
    assert len(large) > 10
    assert [memory for memory in large if memory.placement != Placement.BLOCK_RAM] == []


@pytest.mark.parametrize("name", ["", "1st", "a b", "x;y", "../up"])
def test_a_name_that_is_no_identifier_is_refused(name):
    with pytest.raises(ArfError, match="must be a letter"):
        core_verilog(small_spec(), name)
