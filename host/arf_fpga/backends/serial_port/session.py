"""A session with a board, in which each command runs exactly once whatever the line does."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from time import monotonic, sleep
from typing import NamedTuple, Self

from arf_boards.link.protocol import ARGUMENT_BITS, BITS_PER_BYTE, NO_SESSION, PROGRESS, Identity, Kind
from arf_fpga.backends.serial_port.commands import Command
from arf_fpga.backends.serial_port.frames import Frame
from arf_fpga.backends.serial_port.line import Line, LineLost
from arf_fpga.backends.serial_port.patience import LEAST_WAIT, MOST_WAIT, Patience
from arf_fpga.backends.serial_port.transfer import Offsets, Transfer
from arf_hdl.errors import ArfError, BoardReset

_SEARCH_SHARE = 0.3  # of the timeout, since silence at the start is usually a wrong port
_IDENTIFY = Frame(Kind.IDENTIFY, 0)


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
        self._line, self._bauds, self._timeout = line, list(bauds), timeout
        self._number, self._patience = NO_SESSION, Patience()
        line.open()
        self._find_board()
        self.identity = self._identify().identity
        self._transfer = Transfer([], Offsets(), self.identity.buffer_bytes)
        self._timeout += self.identity.buffer_bytes * BITS_PER_BYTE / line.baud

    def begin(self) -> None:
        """Resets the forest. The new session's number tells its statuses from those of an earlier one."""
        self._transfer = Transfer([], Offsets(), self.identity.buffer_bytes)
        if not self._line.is_open:
            self._line.open()
        taken = {NO_SESSION, self._number, self._identify().session}
        # An answer may come after the rate has changed, so its number says which rate got through.
        bauds: dict[int, int] = {}
        while len(bauds) < len(self._bauds):
            if (number := secrets.randbits(ARGUMENT_BITS)) not in taken | bauds.keys():
                bauds[number] = self._bauds[len(bauds)]
        questions = {baud: Frame(Kind.OPEN, number) for number, baud in bauds.items()}
        status = self._ask(questions, lambda status: status.session in bauds)
        self._number, self._bauds = status.session, [bauds[status.session]]
        self._line.try_baud(self._bauds[0])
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
        transfer, line, patience = self._transfer, self._line, self._patience
        patience.begin(monotonic())
        heard = line.heard
        while not transfer.done:
            if frames := transfer.frames_to_send():
                line.send(*frames)
            if patience.should_ask(monotonic()):
                line.send(Frame(Kind.RESEND, transfer.reply_offset))
            reached = transfer.reply_offset
            for frame in line.receive():
                self._take(frame)
            if transfer.reply_offset > reached:
                patience.note_progress(monotonic())
                heard = line.heard
            elif monotonic() - patience.progressed_at > self._timeout:
                raise ArfError(self._why_stuck(silent=line.heard == heard))

    def _take(self, frame: Frame | None) -> None:
        transfer, patience = self._transfer, self._patience
        if frame is None or (frame.kind == Kind.REPLIES and not transfer.take_replies(frame)):
            patience.note_gap()
        elif frame.kind == Kind.STATUS:
            status = self._ours(Status.of(frame))
            if patience.has_asked:  # or else it is a late answer to an earlier question
                patience.note_status(not transfer.take_status(frame.argument, status.request_offset))

    def _reconnect(self) -> None:
        deadline = monotonic() + self._timeout
        while not self._line.is_open:
            try:
                self._line.open()
            except ArfError as error:
                if monotonic() > deadline:
                    raise ArfError(f"lost the board: {error}") from None
                sleep(LEAST_WAIT)
        self._ours(self._identify())

    def _ours(self, status: Status) -> Status:
        if status.session == self._number:
            return status
        cause = "was reset" if status.session == NO_SESSION else "was opened by another program"
        raise BoardReset(f"the board on {self._line.name} {cause}, and lost its forest; load a checkpoint")

    def _find_board(self) -> None:
        """Any frame from a board will do, even one that is meant for an earlier client."""
        line, questions = self._line, dict.fromkeys(self._bauds, _IDENTIFY)
        if not any(
            frame.kind >= Kind.REPLIES for frame in self._poll(questions, _SEARCH_SHARE * self._timeout)
        ):
            rates = " or ".join(f"{baud:,}" for baud in self._bauds)
            what = f"what {line.name} sends is no forest's" if line.heard else f"{line.name} is silent"
            raise ArfError(f"{what} at {rates} baud; check --port and --baud, and flash the board")
        self._bauds.sort(key=lambda baud: baud != line.baud)

    def _identify(self) -> Status:
        return self._ask(dict.fromkeys(self._bauds, _IDENTIFY), lambda _: True)

    def _ask(self, questions: dict[int, Frame], answers: Callable[[Status], bool]) -> Status:
        heard = self._line.heard
        for frame in self._poll(questions, self._timeout):
            if frame.kind == Kind.STATUS and answers(status := Status.of(frame)):
                return status
        raise ArfError(self._why_stuck(silent=self._line.heard == heard))

    def _poll(self, questions: dict[int, Frame], seconds: float) -> Iterator[Frame]:
        """Asks at each rate in turn, ever more slowly, and yields the frames that come."""
        line, deadline, wait = self._line, monotonic() + seconds, LEAST_WAIT
        while monotonic() < deadline:
            wait = min(2 * wait, MOST_WAIT)
            for baud, question in questions.items():
                if line.try_baud(baud):
                    line.send(question)
                    until = monotonic() + wait
                    while monotonic() < until:
                        yield from filter(None, line.receive())

    def _why_stuck(self, silent: bool) -> str:
        name, seconds = self._line.name, f"{self._timeout:.0f} s"
        if silent:
            return f"the board on {name} has not answered for {seconds}; check its power, and flash it again"
        return (
            f"nothing has got through to the board on {name} for {seconds}; try another cable or a lower rate"
        )
