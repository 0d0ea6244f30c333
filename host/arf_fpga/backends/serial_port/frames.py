"""Frames to and from the bytes on the line."""

from typing import NamedTuple
from zlib import crc32

from arf_boards.link.protocol import (
    ARGUMENT_BITS,
    CRC_BYTES,
    ESCAPE,
    ESCAPE_MASK,
    FLAG,
    FRAME_PAYLOAD,
    HEADER,
)

END = bytes([FLAG])
# In this order, so that no escape is escaped again.
_ESCAPES = [(bytes([byte]), bytes([ESCAPE, byte ^ ESCAPE_MASK])) for byte in (ESCAPE, FLAG)]
_LONGEST = 2 * (HEADER.size + FRAME_PAYLOAD + CRC_BYTES)


def _crc(body: bytes) -> bytes:
    return crc32(body).to_bytes(CRC_BYTES, "little")


class Frame(NamedTuple):
    kind: int
    argument: int
    payload: bytes = b""

    def encode(self) -> bytes:
        body = HEADER.pack(self.kind, self.argument % 2**ARGUMENT_BITS) + self.payload
        body += _crc(body)
        for plain, escaped in _ESCAPES:
            body = body.replace(plain, escaped)
        return body + END


class FrameReader:
    """Finds frames in bytes that come in pieces of any size."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[Frame | None]:
        """The frames that `data` completes, with None for each that is damaged."""
        *finished, rest = (self._unfinished + data).split(END)
        self._unfinished = rest[: _LONGEST + 1]  # anything longer is no frame
        return [_decode(body) for body in finished if body]


def _decode(body: bytes) -> Frame | None:
    for plain, escaped in reversed(_ESCAPES):
        body = body.replace(escaped, plain)
    body, crc = body[:-CRC_BYTES], body[-CRC_BYTES:]
    if len(body) < HEADER.size or crc != _crc(body):
        return None
    kind, argument = HEADER.unpack_from(body)
    return Frame(kind, argument, body[HEADER.size :])
