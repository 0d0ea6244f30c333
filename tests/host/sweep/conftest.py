"""Each test starts beside a data.csv that drifts, and may do without processes."""

from concurrent.futures import Future
from contextlib import nullcontext
from pathlib import Path

import pytest

from arf_fpga.sweep.workers import Workers
from host.report.pages import write_drifting


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_drifting(1000)


@pytest.fixture
def calls(monkeypatch):
    """Runs each task here and at once, which saves starting processes. The list has their arguments."""
    made = []

    def submit(function, *arguments):
        made.append(arguments)
        future = Future()
        future.set_result(function(*arguments))
        return future

    workers = Workers(submit, Path, Future.result, lambda: 1)
    monkeypatch.setattr(
        "arf_fpga.cli.commands.sweep.running.local_workers", lambda processes: nullcontext(workers)
    )
    return made
