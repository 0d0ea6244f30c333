"""Real processes, pipes and signals."""

import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from threading import Timer

import duckdb
import pytest
from click import ClickException

from arf_fpga import infer_spec
from arf_fpga.checkpoint import Checkpoint
from arf_fpga.cli import main
from command_line import PROGRAM, invoke
from host.checkpoint.stream import saved_rows

ROWS = [f"{row * 37 % 100},{'high' if row * 37 % 100 > 40 else 'low'}\n" for row in range(200)]
HEADERS = {
    "csv": "A title\nx,y\n",
    "arff": "@relation r\n@attribute x real\n@attribute y {high,low}\n@data\n",
}
GIVE_UP_SECONDS = 240  # only so that a fault cannot hang the suite


@pytest.fixture(autouse=True)
def data(folder):
    Path("data.csv").write_text("x,y\n" + "".join(ROWS))
    infer_spec("data.csv").save("forest.toml")


@contextmanager
def started(options, stdin=subprocess.PIPE):
    command = [*PROGRAM, "run", "-", "--predictions", "-"]
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, *options.split()], text=True, bufsize=1, **pipes) as process:
        watchdog = Timer(GIVE_UP_SECONDS, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def converse(process, header, rows):
    """Each row is sent only once the one before it has been answered."""
    process.stdin.write(header + rows[0])
    lines = [process.stdout.readline(), process.stdout.readline()]
    for row in rows[1:]:
        process.stdin.write(row)
        lines.append(process.stdout.readline())
    return lines


def from_file(options):
    return invoke(f"run data.csv --predictions - {options}").stdout.splitlines(keepends=True)


@pytest.mark.parametrize(("form", "number"), [("csv", signal.SIGINT), ("arff", signal.SIGTERM)])
def test_each_row_is_answered_and_a_signal_saves(form, number):
    with started("--spec forest.toml --save c") as process:
        assert converse(process, HEADERS[form], ROWS) == from_file("--spec forest.toml")
        process.stdin.write("7,lo")
        process.stdin.flush()
        process.send_signal(number)
        assert (process.wait(), saved_rows()) == (128 + number, 200)
        assert "c holds the forest after 200 rows" in process.stderr.read()


def test_a_loaded_forest_answers_from_the_first_row_and_outlives_its_reader():
    from_file("--save c")
    with started("--load c --save c") as process:
        assert converse(process, "x,y\n", ["90,\n", "3,low\n"])[1:] == ["200,,high\n", "201,low,low\n"]
        process.stdout.close()
        process.stdin.write("4,low\n")
        assert (process.wait(), saved_rows()) == (141, 203)
        assert "Error" not in process.stderr.read()


def test_without_a_specification_the_first_row_is_enough():
    with started("--save c") as process:
        lines = converse(process, "x,y\n", [*ROWS, *(f"{n},class{n}\n" for n in range(5))])
        process.stdin.close()
        assert (process.wait(), saved_rows()) == (0, 205)
        assert "inferred from the rows so far (1)" in process.stderr.read()
    assert sum(len(set(line.strip().split(",")[1:])) == 1 for line in lines[101:201]) > 85
    assert len(Checkpoint.load(Path("c")).spec.label.names) == 7


def test_a_limit_ends_a_stream_that_does_not():
    with started("--spec forest.toml --limit 3") as process:
        converse(process, "x,y\n", ROWS[:3])
        assert process.wait() == 0


def test_a_pipe_that_ends_at_once_is_a_file():
    reader, writer = os.pipe()
    os.write(writer, Path("data.csv").read_bytes())
    os.close(writer)
    with os.fdopen(reader) as ended, started("", ended) as process:
        assert process.communicate()[0] == "".join(from_file(""))


def test_a_pipe_of_utf_16_is_followed():
    with started("--spec forest.toml") as process:
        os.write(process.stdin.fileno(), Path("data.csv").read_text().encode("utf-16"))
        first = process.stdout.readline()
        process.stdin.close()
        assert [first, *process.stdout] == from_file("--spec forest.toml")


def test_rows_and_json_cannot_share_standard_output():
    assert "--json takes standard output" in invoke("run data.csv --predictions - --json").stderr


def test_a_closed_standard_output_is_named(monkeypatch):
    monkeypatch.setattr("sys.stdout", None)
    with pytest.raises(ClickException, match="standard output is closed"):
        main(["run", "data.csv", "--predictions", "-"], standalone_mode=False)


def test_sigterm_within_a_query_leaves_no_traceback_and_no_file(monkeypatch, tmp_path):
    connect = duckdb.connect

    class Endless:
        def __init__(self, **options):
            self._database = connect(**options)

        def __enter__(self):
            return self

        def __exit__(self, *exception):
            self._database.close()

        def execute(self, query, parameters):
            Timer(0.05, os.kill, (os.getpid(), signal.SIGTERM)).start()
            return self._database.execute("SELECT sum(range) FROM range(1e15::BIGINT)")

    monkeypatch.setattr("duckdb.connect", Endless)
    monkeypatch.setattr("arf_fpga.data.database.QUICK_FROM", 1)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert invoke("run data.csv").stderr.strip() == "Aborted!"
    assert {path.name for path in tmp_path.iterdir()} == {"data.csv", "forest.toml"}
