"""Frames to and from bytes, without a board."""

from hypothesis import given
from hypothesis import strategies as st

from arf_boards.link.protocol import Kind
from arf_fpga.backends.serial_port.frames import Frame, FrameReader

awkward_bytes = st.lists(st.sampled_from(b"\x7e\x7d\x5e\x5d\x00"), max_size=40).map(bytes)


def test_the_documented_frame():
    assert Frame(Kind.OPEN, 0x7E01).encode().hex(" ") == "03 01 7d 5e 31 0a a1 53 7e"


@given(
    st.lists(st.builds(Frame, st.integers(0, 255), st.integers(0, 65535), awkward_bytes)), st.integers(1, 50)
)
def test_frames_survive_any_cutting(frames, piece):
    line, reader = b"".join(frame.encode() for frame in frames), FrameReader()
    assert [f for at in range(0, len(line), piece) for f in reader.feed(line[at : at + piece])] == frames


def test_no_single_fault_makes_another_frame():
    frame = Frame(Kind.REPLIES, 0x7D7E, bytes(range(0x78, 0x80)))
    line = frame.encode()
    for at in range(len(line) - 1):
        flipped = [bytes([line[at] ^ 1 << bit]) for bit in range(8)]
        for fault in (b"", line[at : at + 1] * 2, *flipped):
            found = FrameReader().feed(line[:at] + fault + line[at + 1 :])
            assert found and set(found) <= {None, frame}  # losing the second byte of `7d 5d` does no harm
