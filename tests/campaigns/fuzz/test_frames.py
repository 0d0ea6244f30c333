"""Both ends of the serial link, given bytes and frames that the other would never send."""

from contextlib import closing
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from arf_boards.link.protocol import PROGRESS, Identity, Kind
from arf_fpga.backends.serial_port.frames import END, Frame, FrameReader
from arf_fpga.backends.serial_port.line import Line
from arf_fpga.backends.serial_port.session import Status
from arf_hdl.errors import ArfError
from arf_sim.model import Model
from boards.link.client import Client
from campaigns.fuzz.effort import EFFORTS, assert_short, edited, examples
from host.backends.serial_port.driving import assert_alike, connect
from tiny_forest import BAUD, SPEC, tiny_stream

FRAME = Frame(Kind.REPLIES, 0x7E7D, b"\x7e\x7d\x5e\x5d\0")
STATUS = PROGRESS.pack(1, 2) + Identity.of(SPEC).pack()


@EFFORTS
def test_the_host_takes_no_junk_for_a_frame_and_finds_the_next(effort):
    @examples(100 * effort)
    @given(st.lists(st.binary() | edited(FRAME.encode()) | st.just(bytes(2000))))
    def check(pieces):
        reader = FrameReader()
        assert {frame for piece in pieces for frame in reader.feed(piece)} <= {None, FRAME}
        assert reader.feed(END + FRAME.encode())[-1] == FRAME

    check()


@EFFORTS
def test_the_host_reads_any_status_or_refuses_it(effort):
    @examples(100 * effort)
    @given(st.binary(max_size=30) | edited(STATUS))
    def check(payload):
        try:
            assert Status.of(Frame(Kind.STATUS, 0, payload)).identity.pack() == payload[PROGRESS.size :]
        except ArfError as error:
            assert_short(error)

    check()


@EFFORTS
def test_junk_between_frames_leaves_the_boards_forest_alone(effort, board):
    random = Random(0)

    def junk():
        unknown = Frame(random.choice([0, *range(5, 256)]), random.getrandbits(16), random.randbytes(9))
        return random.choice([random.randbytes(random.randrange(400)) + END, unknown.encode()])

    board.to_board = lambda data: data.replace(END, END + junk(), 1)
    with connect(board) as forest:
        assert_alike(forest, Model(SPEC), tiny_stream(100 * effort))


@EFFORTS
def test_no_commands_keep_the_board_from_its_next_session(effort, board):
    random = Random(0)
    for _ in range(effort):
        with closing(Line(board.port, BAUD, write_timeout=60)) as line:
            line.open()
            Client(line).open(7)
            offset = 0
            for _ in range(12):
                commands = bytes([random.randrange(5), random.randrange(12)]) + random.randbytes(
                    random.randrange(60)
                )
                line.send(Frame(Kind.REQUESTS, offset, commands))
                line.send(
                    Frame(
                        random.choice([Kind.IDENTIFY, Kind.RESEND]),
                        random.getrandbits(16),
                        random.randbytes(2),
                    )
                )
                offset += len(commands)
        with connect(board) as forest:
            assert_alike(forest, Model(SPEC), tiny_stream(60))
