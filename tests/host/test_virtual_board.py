import json
import signal
import subprocess
from pathlib import Path

import pytest

from arf_fpga.backends import open_backend
from arf_fpga.virtual_board import VirtualBoard
from arf_hdl.errors import ArfError, BoardReset
from arf_sim.bridge import Noise
from command_line import PROGRAM, invoke
from tiny_forest import BUFFER_BYTES, CLOCK_HZ, SPEC


@pytest.fixture
def command(tmp_path):
    SPEC.save(tmp_path / "forest.toml")
    return ["virtual-board", "--spec", str(tmp_path / "forest.toml")]


def test_it_serves_until_ctrl_c_and_a_signal_resets_it(command):
    options = ["--clock", str(CLOCK_HZ / 1e6), "--buffer", str(BUFFER_BYTES), "--json"]
    program = [*PROGRAM, *command, *options]
    with subprocess.Popen(program, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = json.loads(server.stdout.readline())["port"]
            with open_backend("serial", SPEC, port=port, timeout=120) as forest:
                assert forest.drift_counts() == (0, 0)
                server.send_signal(signal.SIGUSR1)
                with pytest.raises(BoardReset):
                    for _ in range(1000):
                        forest.drift_counts()
            server.send_signal(signal.SIGINT)
            rest, messages = server.communicate(timeout=120)
        finally:
            server.kill()
    assert (server.returncode, rest) == (0, "")
    assert "simulated seconds" in messages and not Path(port).parent.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--clock 10", "cannot serve 3,000,000 baud"),
        ("--clock nan", "expected a number"),
        ("--buffer 1000", "power of two"),
        ("--noise nan", "expected a number"),
        ("--latency nan", "expected a number"),
    ],
)
def test_bad_options_are_named(command, options, message):
    result = invoke(command + options.split())
    assert result.exit_code and message in result.stderr


def test_python_refuses_them_too():
    with pytest.raises(ArfError, match="from 0 to 1"):
        Noise(float("nan"))
    with pytest.raises(ArfError, match="zero or more"):
        VirtualBoard(SPEC, latency=float("nan"))
