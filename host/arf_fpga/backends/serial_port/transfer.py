"""The books of one exchange of commands and replies: what may be sent, and what was lost."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from arf_boards.link.protocol import ARGUMENT_BITS, CRC_BYTES, FRAME_PAYLOAD, Kind
from arf_fpga.backends.serial_port.commands import Command
from arf_fpga.backends.serial_port.frames import Frame

_WRAP = 2**ARGUMENT_BITS


class Offsets(NamedTuple):
    """A place in both streams."""

    request: int = 0
    reply: int = 0


class Transfer:
    """Only the replies in hand are fact. The rest is a guess that a status corrects, so it is safe to leave
    a transfer at any point and take it up again.
    """

    def __init__(self, commands: Sequence[Command], start: Offsets, buffer_bytes: int) -> None:
        self._start, self._buffer_bytes = start, buffer_bytes
        self._requests = b"".join(command.request for command in commands)
        self._request_ends = [0, *accumulate(len(command.request) for command in commands)]
        self._reply_ends = [0, *accumulate(command.reply_bytes + 1 for command in commands)]
        self._replies, self._sent = bytearray(), 0
        self.end = Offsets(start.request + self._request_ends[-1], start.reply + self._reply_ends[-1])

    @property
    def reply_offset(self) -> int:
        """Of the next byte that is wanted."""
        return self._start.reply + len(self._replies)

    @property
    def done(self) -> bool:
        return self.reply_offset == self.end.reply

    def replies(self) -> bytearray:
        """Without the bytes that close commands."""
        return bytearray().join(self._replies[start : end - 1] for start, end in pairwise(self._reply_ends))

    def frames_to_send(self) -> list[Frame]:
        first, limit = self._sent, self._limit(len(self._replies))
        self._sent = limit
        return [
            Frame(
                Kind.REQUESTS, self._start.request + at, self._requests[at : min(at + FRAME_PAYLOAD, limit)]
            )
            for at in range(first, limit, FRAME_PAYLOAD)
        ]

    def take_replies(self, frame: Frame) -> bool:
        """Keeps what is new. Returns False if replies before this frame are missing."""
        repeated = (self.reply_offset - frame.argument) % _WRAP
        self._replies += frame.payload[repeated:][: self.end.reply - self.reply_offset]
        return repeated <= _WRAP // 2

    def take_status(self, reply_offset: int, request_offset: int) -> bool:
        """Goes back to the first request that the board lacks. Returns False if there is one.

        The status answers a RESEND from `reply_offset`, which followed all that could be sent by then.
        """
        in_hand = len(self._replies) - (self.reply_offset - reply_offset) % _WRAP
        if in_hand < 0:
            return True  # it belongs to an earlier transfer
        limit = self._limit(in_hand)
        missing = (self._start.request + limit - request_offset) % _WRAP
        if not 0 < missing <= min(limit, self._buffer_bytes):
            return True
        self._sent = limit - missing
        return False

    def _limit(self, in_hand: int) -> int:
        """How far the requests may go without overrunning either buffer, given so many bytes of replies."""
        answered = bisect_right(self._reply_ends, in_hand) - 1
        # The board stores a frame's CRC behind its payload.
        room = self._request_ends[answered] + self._buffer_bytes - CRC_BYTES
        by_requests = bisect_right(self._request_ends, room)
        by_replies = bisect_right(self._reply_ends, in_hand + self._buffer_bytes)
        return self._request_ends[min(by_requests, by_replies) - 1]
