"""What all commands share: errors, progress and help."""

import logging
import subprocess
import sys

import pytest

from arf_fpga.cli import main
from command_line import invoke, refused, succeed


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
        ("virtual-board data.csv --latency nan", "expected a number"),
        ("virtual-board data.csv --noise nan", "expected a number"),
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
    errors = refused(command).stderr
    assert message in errors and len(errors.splitlines()) <= 2


def test_progress_and_lack_of_memory_are_reported(monkeypatch):
    def build(spec):
        logging.getLogger("arf_sim.model").info("building")
        raise MemoryError

    monkeypatch.setattr("arf_sim.model.Model", build)
    for _ in range(2):
        result = invoke("run data.csv")
        assert (result.exit_code, result.stdout) == (1, "")
        assert result.stderr.startswith("building\nError: out of memory")


def test_help_loads_nothing_heavy():
    code = "import sys, arf_fpga.cli; print({'numpy', 'pydantic', 'duckdb'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("name", sorted(main.commands.keys() - {"benchmark"}))
def test_help_explains_every_option(name):
    command = main.commands[name]
    assert not command.get_short_help_str(60).endswith("...")
    text = succeed(f"{name} --help").stdout
    assert all(p.help and p.opts[0] in text for p in command.params if p.param_type_name == "option")
