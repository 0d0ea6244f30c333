"""Runs `arf-fpga` within the test's own process."""

import json
import sys
from pathlib import Path

from click.testing import CliRunner

from arf_fpga.cli import main

PROGRAM = [sys.executable, "-c", "from arf_fpga.cli import main; main()"]  # for a process of its own


def invoke(command, stdin=None):
    return CliRunner().invoke(main, command, input=stdin, catch_exceptions=False)


def succeed(command, stdin=None):
    result = invoke(command, stdin)
    assert result.exit_code == 0, result.stderr
    return result


def as_json(command, stdin=None):
    return json.loads(succeed(f"{command} --json", stdin).stdout)


def refused(command):
    """The result of a command that must fail with a short error, and change nothing in the folder."""
    before = folder_contents()
    result = invoke(command)
    assert result.exit_code and not result.stdout, result.output
    assert len(result.stderr[result.stderr.index("Error: ") :].splitlines()) <= 2, result.stderr
    assert folder_contents() == before
    return result


def folder_contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
