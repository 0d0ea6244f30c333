"""The host's side of the protocol, without a board."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arf_boards.link.protocol import CRC_BYTES, MAX_BUFFER_BYTES, Identity, Items, Kind
from arf_fpga.backends.serial_port.commands import Command
from arf_fpga.backends.serial_port.frames import Frame, FrameReader
from arf_fpga.backends.serial_port.transfer import Offsets, Transfer
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry
from arf_hdl.spec import IntegerFeature, Label, NumericFeature, Spec, configure
from boards.link.tiny import FEATURES, SPEC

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


@pytest.mark.parametrize("seed", range(20))
def test_a_transfer_overruns_no_buffer_and_makes_up_for_lost_frames(seed):
    """Against a board that is as slow as it may be, and across the wrap of both offsets."""
    random, size, start = Random(seed), 512, Offsets(2**16 - 700, 3 * 2**16 - 900)
    answers = [random.randbytes(random.randrange(250)) for _ in range(30)]
    commands = [Command(random.randbytes(random.randrange(2, 250)), len(answer)) for answer in answers]
    transfer = Transfer(commands, start, size)
    requests, replies, executed, consumed = b"", b"", 0, 0
    for _ in range(1000):
        for frame in transfer.frames_to_send():
            if random.random() < 0.7 and frame.argument == start.request + len(requests):
                requests += frame.payload
                assert len(requests) - consumed + CRC_BYTES <= size
        while executed < len(commands) and consumed + len(commands[executed].request) <= len(requests):
            consumed += len(commands[executed].request)
            replies += answers[executed] + b"\0"
            executed += 1
        wanted = transfer.reply_offset - start.reply
        assert len(replies) - wanted <= size
        transfer.take_status(transfer.reply_offset % 2**16, (start.request + len(requests)) % 2**16)
        at = max(wanted + random.randrange(-50, 20), 0)
        frame = Frame(Kind.REPLIES, (start.reply + at) % 2**16, replies[at : at + 256])
        assert transfer.take_replies(frame) == (at <= wanted)
    assert requests == b"".join(command.request for command in commands)
    assert transfer.done and transfer.replies() == b"".join(answers)


def test_the_hash_follows_the_meaning_and_not_the_layout():
    def changed(**fields):
        return Spec(**dict(SPEC) | fields)

    others = [
        SPEC,
        configure(SPEC, seed=1),
        configure(SPEC, drift_delta=0.00011),
        changed(features=(NumericFeature(name="x", center=0.5), *FEATURES[1:])),
        changed(features=(FEATURES[1], FEATURES[0], *FEATURES[2:])),
        changed(label=Label(name="label", classes=("b", "a", "c"))),
    ]
    assert len({Identity.of(spec).specification for spec in others}) == len(others)
    for same in (
        configure(SPEC, lanes=2, tag_bits=0),
        changed(ignore=("id",)),
        Spec.from_toml(SPEC.to_toml()),
    ):
        assert Identity.of(same).specification == Identity.of(SPEC).specification


def test_an_identity_of_another_version_is_refused():
    identity = Identity.of(configure(SPEC, trees=256, lanes=256), MAX_BUFFER_BYTES)
    assert Identity.unpack(identity.pack()) == identity
    for other in (identity._replace(version=2).pack(), identity.pack()[:-1], b""):
        with pytest.raises(ArfError, match="another version of the protocol"):
            Identity.unpack(other)


def test_buffers_grow_for_the_widest_sample_and_result():
    widest = tuple(IntegerFeature(name=f"x{n}", bits=32) for n in range(1024))
    many = Label(name="label", classes=tuple(map(str, range(256))))
    assert Items(Geometry(SPEC)).buffer_bytes(256) == 256
    assert Items(Geometry(Spec(features=widest, label=many))).buffer_bytes(256) == MAX_BUFFER_BYTES
    assert Items(Geometry(Spec(features=FEATURES, label=many))).buffer_bytes(256) == 1024  # 449 bytes
    with pytest.raises(ArfError, match="power of two from 256 to 16384, not 1000"):
        Items(Geometry(SPEC)).buffer_bytes(1000)
