"""The wire protocol's constants and layouts, for both of its ends. See docs/reference/protocol.md."""

import struct
from enum import IntEnum
from typing import NamedTuple, Self

from arf_hdl.digest import GATEWARE, source_digest
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry, index_bits
from arf_hdl.identity import specification_hash
from arf_hdl.spec import Spec
from arf_hdl.state.regions import WORD_BITS
from arf_hdl.wire import Widths, Wire, beat_bytes

VERSION = 1
USUAL_BAUDS = (3_000_000, 12_000_000)  # the most that full-speed and high-speed FTDI bridges take
DEFAULT_BAUD = USUAL_BAUDS[0]
BITS_PER_BYTE = 10  # with a start and a stop bit

# Frames
FLAG, ESCAPE, ESCAPE_MASK = 0x7E, 0x7D, 0x20
HEADER = struct.Struct("<BH")  # a kind and its argument
PROGRESS = struct.Struct("<HH")  # the offset of the next request, and the session
ARGUMENT_BITS = 16
CRC_BYTES = 4
FRAME_PAYLOAD = 256
NO_SESSION = 0

# Streams. With larger buffers, an offset could not tell a repeated frame from one that follows a gap.
MIN_BUFFER_BYTES, DEFAULT_BUFFER_BYTES, MAX_BUFFER_BYTES = 256, 8192, 2 ** (ARGUMENT_BITS - 2)
COMMAND_BYTES = 2  # an operation and a count
MAX_COUNT = 255
WORD_BYTES = WORD_BITS // 8


class Kind(IntEnum):
    """What a frame is. The two directions share none, so that a port that echoes is no board."""

    REQUESTS = 1  # bytes of the request stream, from the offset in the argument
    IDENTIFY = 2  # asks for a status
    OPEN = 3  # resets the forest and both streams; the argument names the new session
    RESEND = 4  # asks for a status, and then for the reply stream from the offset in the argument
    REPLIES = 8  # bytes of the reply stream, from the offset in the argument
    STATUS = 9  # `PROGRESS` and an `Identity`; the argument is the offset of the next reply


class Operation(IntEnum):
    """What a command in the request stream does with each of its items."""

    CLASSIFY = 0  # a sample, whose result is a class
    SCORE = 1  # a sample, whose result is a class and the scores
    READ = 2  # a word of the state or the counters
    WRITE = 3


_IDENTITY = struct.Struct("<BBB8s4s")


class Identity(NamedTuple):
    """What a board says about itself."""

    version: int
    buffer_bytes: int
    lanes: int
    specification: bytes
    gateware: bytes

    @classmethod
    def of(cls, spec: Spec, buffer_bytes: int = DEFAULT_BUFFER_BYTES) -> Self:
        hashes = specification_hash(spec), bytes.fromhex(source_digest(GATEWARE))[:4]
        return cls(VERSION, buffer_bytes, spec.hardware.lanes, *hashes)

    def pack(self) -> bytes:
        sizes = index_bits(self.buffer_bytes), self.lanes - 1
        return _IDENTITY.pack(self.version, *sizes, self.specification, self.gateware)

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        if len(data) != _IDENTITY.size or data[0] != VERSION:
            raise ArfError("the board speaks another version of the protocol; build and flash it again")
        version, buffer_bits, last_lane, specification, gateware = _IDENTITY.unpack(data)
        return cls(version, 2**buffer_bits, last_lane + 1, specification, gateware)


class Items(Wire):
    """The bits of what the streams carry. Results come in order, so unlike the core's they have no tag."""

    def __init__(self, geometry: Geometry) -> None:
        super().__init__(geometry)
        self.sample |= {"tag": 0}
        self.result |= {"label": 8, "tag": 0}
        # Where a READ or WRITE begins. It goes on to the next row after `last_word`.
        self.place: Widths = {**self.state.address_widths, "last_word": self.state.address_widths["word"]}

    def request_bytes(self, operation: Operation) -> int:
        """For each item."""
        return {Operation.READ: 0, Operation.WRITE: WORD_BYTES}.get(operation, beat_bytes(self.sample))

    def reply_bytes(self, operation: Operation) -> int:
        """For each item, except a sample without `predict`."""
        sizes = {Operation.CLASSIFY: 1, Operation.SCORE: beat_bytes(self.result), Operation.READ: WORD_BYTES}
        return sizes.get(operation, 0)

    def buffer_bytes(self, wanted: int) -> int:
        """`wanted`, or more if that is too little for one sample or result to follow another."""
        if not MIN_BUFFER_BYTES <= wanted <= MAX_BUFFER_BYTES or wanted & (wanted - 1):
            raise ArfError(
                f"buffer_bytes must be a power of two from {MIN_BUFFER_BYTES} to {MAX_BUFFER_BYTES}, "
                f"not {wanted}"
            )
        widest = max(beat_bytes(self.sample), beat_bytes(self.result)) + COMMAND_BYTES + CRC_BYTES
        return max(wanted, 2 ** index_bits(2 * widest))
