"""Sweeps on real processes, and on a real Dask cluster on this machine."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from io import FileIO
from pathlib import Path

import psutil
import pytest

from arf_fpga.sweep.coded_rows import code_rows
from command_line import PROGRAM, invoke
from host.report.pages import write_drifting
from host.sweep.sweeps import GRID, refusal, sweep, table

ENDLESS = "--grid trees=30 --seeds 500"


@pytest.fixture
def started(tmp_path):
    """A sweep that has written two rows, in a process group of its own."""
    write_drifting(10_000)
    (tmp_path / "temporary").mkdir()
    with subprocess.Popen(
        [*PROGRAM, *f"sweep data.csv -o t.csv --jobs 1 {ENDLESS}".split()],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # even if this run ignores it
        env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
    ) as process:
        while not Path("t.csv").exists() or len(table()) < 2:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.005)
        yield process
        process.kill()


def assert_continues(kept):
    assert len(kept) >= 2
    assert sweep(f"--grid trees=30 --seeds {len(kept) + 2}")["new_rows"] == 2
    assert set(kept) < set(table()) and len(table()) == len(kept) + 2


def test_ctrl_c_keeps_the_finished_rows(started, calls):
    os.killpg(started.pid, signal.SIGINT)
    _, errors = started.communicate(timeout=60)
    assert started.returncode == 130
    assert errors.splitlines()[1:] == [
        f"Stopped with {len(table())} of 500 rows; the same command continues."
    ]
    assert Path("t.svg").exists() and not list(Path("temporary").iterdir())
    assert_continues(table())


def test_ctrl_c_waits_for_a_row_that_is_being_written(calls, monkeypatch):
    class Interrupted(FileIO):
        def write(self, content):
            written = super().write(content)
            signal.raise_signal(signal.SIGINT)
            return written

    monkeypatch.setattr("arf_fpga.sweep.table.FileIO", Interrupted)
    result = invoke(f"sweep data.csv -o t.csv {GRID}")
    assert (result.exit_code, len(table())) == (130, 1) and "Stopped with 1 of 8" in result.stderr


def test_a_crash_keeps_the_finished_rows_and_leaves_no_worker(started, calls):
    started.kill()
    started.communicate(timeout=60)  # which waits for every worker, since they hold the pipe too
    assert_continues(table())


def test_a_killed_worker_is_named(started):
    (worker,) = (
        child for child in psutil.Process(started.pid).children() if "spawn_main" in str(child.cmdline())
    )
    worker.kill()
    _, errors = started.communicate(timeout=60)
    assert started.returncode == 1 and len(errors.splitlines()) == 2 and "a worker was killed" in errors
    assert len(table()) >= 2


def test_only_the_seeds_in_use_are_kept_on_disk(monkeypatch):
    kept = []

    def counting(request, path):
        kept.append(len(list(path.parent.iterdir())))
        return code_rows(request, path)

    monkeypatch.setattr("arf_fpga.sweep.runner.code_rows", counting)
    assert sweep("--grid trees=1 --seeds 12 --limit 200 --jobs 1", "led-abrupt-2")["new_rows"] == 12
    assert len(kept) == 12 and max(kept) <= 2


def test_a_cluster_gives_the_same_table_without_opening_the_users_files(tmp_path, monkeypatch):
    from distributed import Client, LocalCluster

    def forbid(folder):
        def refuse(event, arguments):
            if event == "open" and os.path.abspath(str(arguments[0])).startswith(folder):  # noqa: PTH100
                raise FileNotFoundError(arguments[0])

        sys.addaudithook(refuse)

    sweep(f"{GRID} --jobs 2 -o local.csv")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        client.run(forbid, str(tmp_path))
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
        assert sweep(f"{GRID} --scheduler {cluster.scheduler_address}")["new_rows"] == 8
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 8
    assert table() == table("local.csv")


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr("arf_fpga.sweep.workers._CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert f"no Dask scheduler answers at {address}" in refusal(f"--scheduler {address}")
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "pip install 'arf-fpga[cluster]'" in refusal(f"--scheduler {address}")
