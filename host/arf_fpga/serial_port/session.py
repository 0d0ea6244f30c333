"""A session with a board, in which each command runs exactly once whatever the line does."""

import secrets
from collections.abc import Callable, Sequence
from itertools import count
from time import monotonic, sleep
from typing import NamedTuple, Self

from arf_boards.link.protocol import ARGUMENT_BITS, BITS_PER_BYTE, NO_SESSION, PROGRESS, Identity, Kind
from arf_fpga.serial_port.commands import Command
from arf_fpga.serial_port.frames import Frame
from arf_fpga.serial_port.line import Line, LineLost
from arf_fpga.serial_port.transfer import Offsets, Transfer
from arf_hdl.errors import ArfError, BoardReset

# Seconds of silence before asking again. Asking too soon costs a few bytes, and does no harm.
_LEAST_PATIENCE, _MOST_PATIENCE = 0.05, 1.0
_SEARCH_SHARE = 0.3  # of the timeout, since silence at the start is usually a wrong port


class Status(NamedTuple):
    request_offset: int
    session: int
    identity: Identity

    @classmethod
    def of(cls, frame: Frame) -> Self:
        identity = Identity.unpack(frame.payload[PROGRESS.size :])
        request_offset, session = PROGRESS.unpack_from(frame.payload)
        return cls(request_offset, session, identity)


class Session:
    """Finds the board at one of `bauds`, and changes nothing on it until `begin`.

    A port that fails is opened again. `timeout` is the seconds without progress after which it gives up.
    """

    def __init__(self, line: Line, bauds: Sequence[int], timeout: float) -> None:
        self._line, self._timeout = line, timeout
        self._number, self._patience = NO_SESSION, _LEAST_PATIENCE
        line.open()
        self._find_baud(bauds)
        self.identity = self._ask(Frame(Kind.IDENTIFY, 0), lambda _: True).identity
        self._transfer = Transfer([], Offsets(), self.identity.buffer_bytes)
        self._timeout += self.identity.buffer_bytes * BITS_PER_BYTE / line.baud

    def begin(self) -> None:
        """Resets the forest. The new session's number tells its statuses from those of an earlier one."""
        self._number = number = 1 + secrets.randbelow(2**ARGUMENT_BITS - 1)
        self._transfer = Transfer([], Offsets(), self.identity.buffer_bytes)
        if not self._line.is_open:
            self._line.open()
        # A board that has this number already, by chance, must not seem to have answered.
        if self._ask(Frame(Kind.IDENTIFY, 0), lambda _: True).session == number:
            return self.begin()
        status = self._ask(Frame(Kind.OPEN, number), lambda status: status.session == number)
        if status.identity != self.identity:
            raise ArfError(f"the board on {self._line.name} now has another bitstream; flash the earlier one")

    def exchange(self, commands: Sequence[Command]) -> bytearray:
        """Runs `commands`, after any that an earlier call left unfinished, and returns their replies."""
        self._finish()
        self._transfer = Transfer(commands, self._transfer.end, self.identity.buffer_bytes)
        self._finish()
        return self._transfer.replies()

    def _finish(self) -> None:
        deadline = monotonic() + self._timeout
        while not self._transfer.done:
            reached = self._transfer.reply_offset
            try:
                if not self._line.is_open:
                    self._reconnect()
                self._pump()
            except LineLost:
                if self._transfer.reply_offset > reached:
                    deadline = monotonic() + self._timeout
                elif monotonic() > deadline:
                    raise

    def _pump(self) -> None:
        transfer, line = self._transfer, self._line
        progressed_at = asked_at = monotonic()
        wait, heard = self._patience, line.heard
        lossy = gap = asking = False
        while not transfer.done:
            if frames := transfer.frames_to_send():
                line.send(*frames)
            now = monotonic()
            if now - progressed_at > self._timeout:
                raise ArfError(self._why_stuck(silent=line.heard == heard))
            if (overdue := now - asked_at > wait) or (gap and not asking):
                line.send(Frame(Kind.RESEND, transfer.reply_offset))
                asked_at, asking = now, gap
                wait = min(2 * wait, _MOST_PATIENCE) if overdue else wait

            reached = transfer.reply_offset
            for frame in line.receive():
                if frame is None or (frame.kind == Kind.REPLIES and not transfer.take_replies(frame)):
                    gap = lossy = True
                elif frame.kind == Kind.STATUS:
                    gap = asking = False
                    if not transfer.take_status(frame.argument, self._ours(Status.of(frame)).request_offset):
                        lossy, wait = True, self._patience
            if transfer.reply_offset > reached:
                now = monotonic()
                if not lossy:  # so this pause was the board's own pace, which is slow if it is simulated
                    wanted = max(2 * (now - progressed_at), 0.9 * self._patience, _LEAST_PATIENCE)
                    self._patience = min(wanted, _MOST_PATIENCE)
                progressed_at = asked_at = now
                wait, heard, lossy = self._patience, line.heard, False

    def _reconnect(self) -> None:
        deadline = monotonic() + self._timeout
        while not self._line.is_open:
            try:
                self._line.open()
            except ArfError as error:
                if monotonic() > deadline:
                    raise ArfError(f"lost the board: {error}") from None
                sleep(_LEAST_PATIENCE)
        self._ours(self._ask(Frame(Kind.IDENTIFY, 0), lambda _: True))

    def _ours(self, status: Status) -> Status:
        if status.session == self._number:
            return status
        cause = "was reset" if status.session == NO_SESSION else "was opened by another program"
        raise BoardReset(f"the board on {self._line.name} {cause}, and lost its forest; load a checkpoint")

    def _find_baud(self, bauds: Sequence[int]) -> None:
        """Any frame from a board will do, even one that is meant for an earlier client."""
        line, deadline = self._line, monotonic() + _SEARCH_SHARE * self._timeout
        for attempt in count(1):
            for baud in bauds:
                if line.try_baud(baud):
                    line.send(Frame(Kind.IDENTIFY, 0))
                    until = monotonic() + 2 * attempt * _LEAST_PATIENCE
                    while monotonic() < until:
                        if any(frame and frame.kind >= Kind.REPLIES for frame in line.receive()):
                            return
            if monotonic() > deadline:
                rates = " or ".join(f"{baud:,}" for baud in bauds)
                what = f"what {line.name} sends is no forest's" if line.heard else f"{line.name} is silent"
                raise ArfError(f"{what} at {rates} baud; check --port and --baud, and flash the board")

    def _ask(self, question: Frame, answers: Callable[[Status], bool]) -> Status:
        line = self._line
        deadline, wait, heard = monotonic() + self._timeout, _LEAST_PATIENCE, line.heard
        while monotonic() < deadline:
            line.send(question)
            until, wait = monotonic() + wait, min(2 * wait, _MOST_PATIENCE)
            while monotonic() < until:
                for frame in line.receive():
                    if frame and frame.kind == Kind.STATUS and answers(status := Status.of(frame)):
                        return status
        raise ArfError(self._why_stuck(silent=line.heard == heard))

    def _why_stuck(self, silent: bool) -> str:
        name, seconds = self._line.name, f"{self._timeout:.0f} s"
        if silent:
            return f"the board on {name} has not answered for {seconds}; check its power, and flash it again"
        return (
            f"nothing has got through to the board on {name} for {seconds}; try another cable or a lower rate"
        )
