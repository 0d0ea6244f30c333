"""Commands in a folder of their own, and a stand-in for a forest's Verilog."""

from pathlib import Path

import pytest

from arf_boards.shell.target import Target
from boards.stand_ins import STAND_IN
from command_line import invoke

DATA = "x,flag,y\n" + "".join(f"{row * 37 % 100},{row % 2},{row * 37 % 100 > 40}\n" for row in range(200))


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def arf(tmp_path, cache, monkeypatch):
    """Runs the command in a folder that holds `data.csv`, and with none of the user's bitstreams cached."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARF_FPGA_CACHE", str(cache))
    Path("data.csv").write_text(DATA)
    return invoke


@pytest.fixture
def stand_in(monkeypatch):
    def use(verilog):
        monkeypatch.setattr(Target, "verilog", lambda self, spec: verilog)

    # It is no forest, so the estimate does not apply.
    monkeypatch.setattr("arf_boards.estimate.refusal.require_room", lambda spec, board: None)
    use(STAND_IN)
    return use


@pytest.fixture
def refused(arf):
    """The message of a command that must fail."""

    def refused(command):
        result = arf(command)
        message = result.stderr.partition("Error: ")[2]
        assert result.exit_code != 0 and result.stdout == "" and 1 <= len(message.splitlines()) <= 2
        return message

    return refused
