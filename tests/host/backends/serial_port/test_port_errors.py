"""What a user is told when there is no working board."""

import errno
import os
import threading
from contextlib import closing
from time import monotonic

import pytest
import serial

from arf_fpga.backends import open_backend
from arf_fpga.backends.serial_port.line import Line
from arf_hdl.errors import ArfError
from arf_sim.bridge import Noise
from arf_sim.bridge.terminal import Terminal
from tiny_forest import SPEC, tiny_board, tiny_stream


def refusal(**options):
    with pytest.raises(ArfError) as caught:
        open_backend("serial", SPEC, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_a_port_that_is_missing_or_no_port(tmp_path):
    (tmp_path / "file").touch()
    assert "needs a --port" in refusal()
    assert f"there is no port {tmp_path}/none" in refusal(port=tmp_path / "none")
    assert "as a serial port" in refusal(port=tmp_path / "file")
    assert "as a serial port (Is a directory)" in refusal(port=tmp_path)
    for baud in (0, -9600, 1.5, "fast", 2**40):
        assert "baud must be" in refusal(port=tmp_path / "none", baud=baud)


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), float("inf")])
def test_a_timeout_that_cannot_be_waited_is_refused(tmp_path, timeout):
    assert "timeout must be above 0" in refusal(port=tmp_path / "none", timeout=timeout)


def test_no_permission(monkeypatch, tmp_path):
    def deny(port):  # root may open anything
        raise serial.SerialException(errno.EACCES, os.strerror(errno.EACCES))

    monkeypatch.setattr(serial.Serial, "open", deny)
    assert "no permission" in refusal(port=tmp_path / "tty")


def test_a_silent_port_and_one_that_echoes(tmp_path):
    port, stop = tmp_path / "tty", threading.Event()
    with closing(Terminal(port)) as terminal:
        assert "is silent at 3,000,000 or 12,000,000 baud" in refusal(port=port, timeout=0.5)

        def echo():
            while not stop.is_set():
                terminal.write(terminal.read(0.01))

        thread = threading.Thread(target=echo)
        thread.start()
        try:
            assert "sends is no forest's" in refusal(port=port, timeout=3)
        finally:
            stop.set()
            thread.join()


def test_a_wrong_rate_is_named_and_does_no_harm(board):
    assert "at 2,000,000 baud; check --port and --baud" in refusal(port=board.port, baud=2_000_000, timeout=1)
    with open_backend("serial", SPEC, port=board.port, timeout=120) as forest:
        assert forest.drift_counts() == (0, 0)


def test_an_answer_that_comes_at_the_next_rate_does_not_choose_that_rate(board, monkeypatch):
    receive, held = Line.receive, []

    def late(line):
        held.extend(receive(line))
        if line.baud == board.baud or not any(held):
            return []
        monkeypatch.undo()
        return held

    monkeypatch.setattr(Line, "receive", late)
    with open_backend("serial", SPEC, port=board.port, timeout=120) as forest:
        assert forest.drift_counts() == (0, 0)


@pytest.fixture
def hurry(monkeypatch):
    """Makes the driver's time run fast, so that a long timeout is soon over."""

    def hurry():
        monkeypatch.setattr("arf_fpga.backends.serial_port.session.monotonic", lambda: 200 * monotonic())

    return hurry


def test_a_board_that_falls_silent(board, hurry):
    with open_backend("serial", SPEC, port=board.port, timeout=120) as forest:
        board.from_board = lambda _: b""
        hurry()
        with pytest.raises(ArfError, match="has not answered for 120 s"):
            forest.process(tiny_stream(10))


def test_a_line_that_lets_nothing_through(board, hurry):
    with open_backend("serial", SPEC, port=board.port, timeout=120) as forest:
        board.from_board = Noise(1)
        hurry()
        with pytest.raises(ArfError, match="for 120 s"):
            forest.process(tiny_stream(10))


def test_a_port_that_never_comes_back(hurry):
    with tiny_board() as board:
        forest = open_backend("serial", SPEC, port=board.port, timeout=120)
    hurry()
    with pytest.raises(ArfError, match="lost the board: there is no port"):
        forest.process(tiny_stream(10))
