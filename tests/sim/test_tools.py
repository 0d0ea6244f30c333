import sys

import pytest
import rattler

from arf_hdl.errors import ArfError
from arf_sim.tools import ICARUS, VERILATOR, Simulator, find_simulator


@pytest.fixture
def put_on_path(monkeypatch, tmp_path):
    """Starts from an empty PATH, an empty cache and no network."""

    async def offline(*_, **__):
        raise RuntimeError("no route")

    def put(banner, *programs):
        for program in programs:
            (folder / program).write_text(f"#!/bin/sh\necho '{banner}'\n")
            (folder / program).chmod(0o755)

    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("ARF_FPGA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(rattler, "solve", offline)
    return put


@pytest.mark.parametrize(
    ("requirement", "banner"),
    [(VERILATOR, "Verilator 5.036 2025-04-27"), (ICARUS, "Icarus Verilog version 11.0 (stable) ()")],
)
def test_a_new_enough_simulator_on_path_is_used(put_on_path, requirement, banner):
    put_on_path(banner, requirement.program, *requirement.companions)
    simulator = find_simulator(requirement)
    assert simulator.prefix is None
    assert banner in simulator.identity


def test_one_in_a_conda_environment_is_built_against_that_environment(put_on_path, tmp_path):
    put_on_path("Verilator 5.052", "verilator", "make", "c++")
    (tmp_path / "conda-meta").mkdir()
    assert find_simulator(VERILATOR).prefix == tmp_path


@pytest.mark.parametrize(
    ("requirement", "banner", "programs"),
    [
        (VERILATOR, "Verilator 5.006 2023-01-22", ["verilator", "make", "c++"]),
        (VERILATOR, "Verilator 5.052", ["verilator", "make"]),
        (VERILATOR, "", ["verilator", "make", "c++"]),
        (ICARUS, "Icarus Verilog version 10.3 (stable)", ["iverilog", "vvp"]),
        (ICARUS, "", []),
    ],
)
def test_any_other_is_fetched_and_a_failed_fetch_says_why(put_on_path, capsys, requirement, banner, programs):
    put_on_path(banner, *programs)
    with pytest.raises(ArfError, match=f"cannot fetch {requirement.program}.*no route"):
        find_simulator(requirement)
    printed = capsys.readouterr()
    assert printed.out == ""
    assert f"Fetching {requirement.program}" in printed.err


@pytest.mark.parametrize(
    ("ending", "message"),
    [("exit(3)", "failed with status 3"), ("os.kill(os.getpid(), 9)", "killed by signal 9")],
)
def test_a_failed_or_killed_program_is_named_with_its_log(tmp_path, ending, message):
    log = tmp_path / "build.log"
    command = [sys.executable, "-uc", f"import os; print('last words'); {ending}"]
    with pytest.raises(ArfError, match=f"python.* {message}; see {log}"):
        Simulator(program="python", prefix=None).run(command, log)
    assert log.read_text() == "last words\n"
