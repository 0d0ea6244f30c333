"""The package as users get it: in a new environment, outside the checkout, with no extras."""

import json
import os
import subprocess
import sys

import pytest

from checkout import CHECKOUT
from host.checkpoint.stream import write_rows


@pytest.fixture
def run(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command, fails=False):
        finished = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert bool(finished.returncode) == fails, finished.stderr
        return finished.stderr if fails else finished.stdout

    return run


@pytest.mark.campaign
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_commands_need_no_extras_and_the_others_name_theirs(source, run, tmp_path):
    run(sys.executable, "-m", "venv", "venv")
    pip, arf = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/arf-fpga"
    if source == "wheel":
        run(pip, "wheel", "--no-deps", CHECKOUT)
    run(pip, "install", *(tmp_path.glob("*.whl") if source == "wheel" else [f"git+{CHECKOUT.as_uri()}"]))

    write_rows(tmp_path / "data.csv")
    run(arf, "init", "data.csv", "--trees", "2", "--set", "depth=3", "-o", "forest.toml")
    run(arf, "generate", "--spec", "forest.toml", "-o", "core")
    assert "module arf_core" in (tmp_path / "core/arf_core.v").read_text()
    given = ["data.csv", "--spec", "forest.toml", "--json"]
    for command in (["simulate", "--limit", "200"], ["run", "--backend", "rtl", "--check"]):
        assert json.loads(run(arf, *command, *given))["mismatches"] == 0

    needs = {
        "synthesis": ["estimate", "--synthesize"],
        "river": ["run", "--report", "run.html", "--compare", "river"],
        "cluster": ["sweep", "--scheduler", "tcp://127.0.0.1:1"],
    }
    for extra, command in needs.items():
        assert f"pip install 'arf-fpga[{extra}]'" in run(arf, *command, *given, fails=True)
