"""The board's side of the protocol, given frames that the driver would never send."""

from contextlib import closing

import pytest

from arf_boards.link.protocol import CRC_BYTES, NO_SESSION, Identity, Kind, Operation
from arf_fpga.backends.serial_port.frames import END, Frame
from arf_fpga.backends.serial_port.line import Line
from arf_fpga.backends.serial_port.session import Status
from boards.link.client import Client
from tiny_forest import BAUD, BUFFER_BYTES, SPEC

NOTHING = bytes([Operation.CLASSIFY, 0])  # a command without items, whose only reply is the closing byte


@pytest.fixture
def client(board):
    with closing(Line(board.port, BAUD, write_timeout=60)) as line:
        line.open()
        client = Client(line)
        client.open(7)
        yield client


def test_a_reset_is_announced_and_requests_are_ignored_until_the_next_session(board, client):
    board.reset()
    assert Status.of(client.next(Kind.STATUS)) == (0, NO_SESSION, Identity.of(SPEC, BUFFER_BYTES))
    assert client.status(Frame(Kind.REQUESTS, 0, NOTHING))[:2] == (0, NO_SESSION)
    assert not board.status["ready"]


def test_only_the_frame_that_is_due_is_taken(board, client):
    due = Frame(Kind.REQUESTS, 0, NOTHING)
    assert client.status(due._replace(argument=2), due._replace(kind=5)).request_offset == 0
    assert client.status(due, due).request_offset == 2
    assert board.status["ready"] and not board.status["error"]


@pytest.mark.parametrize(
    "junk", [Frame(Kind.REQUESTS, 0, NOTHING).encode()[:-2], bytes(CRC_BYTES)], ids=["cut", "crc-of-nothing"]
)
def test_a_damaged_frame_is_dropped_and_lights_the_error(board, client, junk):
    def prefix_once(data):
        board.to_board = bytes
        return junk + END + data

    board.to_board = prefix_once
    assert client.status()[:2] == (0, 7)
    assert board.status["error"]
    client.open(8)
    assert not board.status["error"]


def test_a_frame_that_overflows_the_buffer_is_dropped_whole(client):
    fits = NOTHING * ((BUFFER_BYTES - CRC_BYTES) // 2)
    assert client.status(Frame(Kind.REQUESTS, 0, fits + NOTHING[:1])).request_offset == 0
    assert client.status(Frame(Kind.REQUESTS, 0, fits)).request_offset == len(fits)


def test_replies_are_sent_again_from_any_offset(client):
    client.line.send(Frame(Kind.REQUESTS, 0, NOTHING * 5))
    while (frame := client.next(Kind.REPLIES)).argument + len(frame.payload) < 5:
        pass
    client.line.send(Frame(Kind.RESEND, 2))
    assert client.next(Kind.STATUS).argument == 2
    assert client.next(Kind.REPLIES) == (Kind.REPLIES, 2, bytes(3))
