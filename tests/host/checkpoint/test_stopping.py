"""Runs that end early keep their work."""

import json
import signal
import subprocess
import time
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from arf_fpga import ArfError
from arf_fpga.cli.commands.run.saving import Saver
from arf_sim.model import Model
from command_line import PROGRAM, invoke
from host.checkpoint.stream import line, outcome, run, saved_rows

OUTPUTS = "--predictions p.csv --windows w.csv --window 400"
START = f"run data.csv --spec forest.toml --label-delay 5 --save c {OUTPUTS} --json"


def assert_resumes():
    figures, _ = run(f"data.csv --load c --save c {OUTPUTS}")
    whole, _ = run(
        "data.csv --spec forest.toml --label-delay 5 --save whole --predictions P --windows W --window 400"
    )
    assert outcome(figures, "c") == outcome(whole, "whole")
    assert (Path("p.csv").read_text(), Path("w.csv").read_text()) == (
        Path("P").read_text(),
        Path("W").read_text(),
    )


@pytest.fixture
def run_with_mishap(monkeypatch):
    """Runs the stream, and calls `mishap` when the model has just learnt the rows of its fourth step."""

    def run_with_mishap(mishap, options=""):
        steps = count(1)

        class Unlucky(Model):
            def process(self, samples):
                results = super().process(samples)
                if len(samples.modes) and next(steps) == 4:
                    mishap()
                return results

        with monkeypatch.context() as patch:
            patch.setattr("arf_sim.model.Model", Unlucky)
            return invoke(f"{START} {options}")

    return run_with_mishap


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_saves_at_the_end_of_the_step(run_with_mishap, number, status):
    handler = signal.getsignal(number)
    result = run_with_mishap(lambda: signal.raise_signal(number))
    assert (result.exit_code, json.loads(result.stdout)["samples"], saved_rows()) == (status, 1600, 1600)
    assert "c holds the forest after 1,600 rows" in result.stderr
    assert signal.getsignal(number) is handler
    assert_resumes()


@pytest.mark.parametrize(("handler", "status"), [(signal.SIG_DFL, 129), (signal.SIG_IGN, 0)])
def test_a_lost_terminal_saves_and_stops_unless_under_nohup(run_with_mishap, handler, status):
    previous = signal.signal(signal.SIGHUP, handler)
    try:
        assert run_with_mishap(lambda: signal.raise_signal(signal.SIGHUP)).exit_code == status
    finally:
        signal.signal(signal.SIGHUP, previous)
    assert (saved_rows() == 1600) == bool(status)


@pytest.mark.parametrize(("seconds_apart", "status", "rows"), [(0.001, 130, 1200), (1, 1, 600)])
def test_a_second_ctrl_c_aborts_unless_it_is_an_echo(
    run_with_mishap, monkeypatch, seconds_apart, status, rows
):
    monkeypatch.setattr("arf_fpga.stopping.monotonic", count(step=seconds_apart).__next__)
    result = run_with_mishap(lambda: [signal.raise_signal(signal.SIGINT) for _ in "12"], "--save-every 600")
    assert (result.exit_code, saved_rows()) == (status, rows)
    assert_resumes()


def test_a_failing_backend_leaves_the_last_periodic_save(run_with_mishap):
    def fail():
        raise ArfError("the cable fell out")

    result = run_with_mishap(fail, "--save-every 600")
    assert result.stderr.startswith("Error: the cable fell out\nc holds the forest after 600 rows")
    assert saved_rows() == 600
    assert_resumes()


def test_a_bad_row_saves_the_rows_before_it(monkeypatch):
    monkeypatch.setattr("arf_fpga.data.source.Source.block_rows", 1000)
    data = Path("data.csv")
    good = data.read_text()
    data.write_text(good.replace(f"\n{line(2500)}", "\nbig,1,town1,True,low\n"))
    result = invoke(START)
    assert (result.exit_code, len(result.stderr.splitlines()), saved_rows()) == (1, 2, 2500)
    assert "line 2502" in result.stderr
    data.write_text(good)
    assert_resumes()


def test_a_killed_process_resumes_from_its_last_save():
    command = [*PROGRAM, *START.split(), "--save-every=1"]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not Path("c").exists():
            time.sleep(0.05)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert_resumes()


@pytest.mark.parametrize(("seconds_a_save", "saves"), [(0, [60, 120, 180, 240]), (9, [60, 240])])
def test_saves_come_each_minute_unless_they_are_slow(seconds_a_save, saves):
    clock, saved = SimpleNamespace(now=0), []

    def save(path):
        clock.now += seconds_a_save
        saved.append(row)

    saver = Saver(Path("c"), lambda: SimpleNamespace(save=save), clock=lambda: clock.now)
    for row in range(1, 250):
        clock.now += 1
        saver.save_if_due(row)
    assert saved == saves
