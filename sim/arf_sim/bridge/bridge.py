"""Runs a design in a thread, and carries bytes between its pins and a pseudo-terminal."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import NamedTuple, Self

from arf_sim.bridge.terminal import Terminal
from arf_sim.verilated.uart import UartDesign

_BITS_PER_BYTE = 10
_STEP_BYTES, _MOST_STEP_CYCLES = 32, 20_000  # between two looks at the terminal
_QUEUE_BYTES = 65_536  # beyond which a client's writes block
_POLL_SECONDS, _REACTION_SECONDS = 0.02, 0.002


class Traffic(NamedTuple):
    """Totals since power-up."""

    seconds: float = 0.0  # simulated
    to_board: int = 0  # bytes on the line
    from_board: int = 0


class Bridge:
    """A context manager that serves `port`. The design's bytes reach it `latency` simulated seconds late.

    Simulated time stands still while the design and the line are idle and only the client can act.
    The pins run at the rate that the client sets, right or wrong. All bytes pass through the functions
    `to_board` and `from_board`, which may be replaced with ones that harm them.
    """

    def __init__(self, design: UartDesign, latency: float) -> None:
        self.latency, self.traffic = latency, Traffic()
        self.to_board: Callable[[bytes], bytes] = bytes
        self.from_board: Callable[[bytes], bytes] = bytes
        self._design, self._baud, self._idle = design, design.baud, False
        self._inbound = bytearray()
        self._outbound: deque[tuple[float, bytes]] = deque()  # with the time at which each is due
        self._actions: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._stopping = Event()
        self._thread = Thread(target=self._serve, name="virtual board", daemon=True)

    def __enter__(self) -> Self:
        while not self._design.run(b"", _MOST_STEP_CYCLES, self._baud).idle:
            pass  # nobody hears what a board says as it powers up
        self._folder = TemporaryDirectory(prefix="arf-fpga-")
        self.port = str(Path(self._folder.name, "tty"))
        self._terminal = Terminal(Path(self.port))
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._thread.join()
        self._folder.cleanup()

    def reset(self) -> None:
        """Presses the board's reset button, before it sees any byte that is written from now on."""
        self._actions.put(self._reset)

    def replug(self) -> None:
        """Pulls the cable and puts it back, with the board on its own power. Bytes under way are lost."""
        self._actions.put(self._replug)

    def _reset(self) -> None:
        self._design.reset()
        self._idle = False

    def _replug(self) -> None:
        self._terminal.close()
        self._inbound.clear()
        self._outbound.clear()
        self._terminal = Terminal(Path(self.port))

    def _serve(self) -> None:
        try:
            while not self._stopping.is_set():
                self._listen()
                while not self._actions.empty():
                    self._actions.get()()
                if self._inbound or not self._idle:
                    self._step()
                elif self._outbound:  # an idle design need not be clocked through the latency
                    self.traffic = self.traffic._replace(seconds=self._outbound[0][0])
                while self._outbound and self._outbound[0][0] <= self.traffic.seconds:
                    self._terminal.write(self.from_board(self._outbound.popleft()[1]))
        finally:
            self._terminal.close()

    def _listen(self) -> None:
        resting = self._idle and not self._inbound
        wait = (_REACTION_SECONDS if self._outbound else _POLL_SECONDS) if resting else 0
        if len(self._inbound) < _QUEUE_BYTES and (data := self._terminal.read(wait)):
            self._baud = self._terminal.baud() or self._design.baud
            self._inbound += self.to_board(data)

    def _step(self) -> None:
        design, before = self._design, self.traffic
        cycles = min(_STEP_BYTES * _BITS_PER_BYTE * design.clock_hz // design.baud, _MOST_STEP_CYCLES)
        step = design.run(bytes(self._inbound), cycles, self._baud)
        del self._inbound[: step.sent]
        self._idle, now = step.idle, before.seconds + step.cycles / design.clock_hz
        self.traffic = Traffic(now, before.to_board + step.sent, before.from_board + len(step.received))
        if step.received:
            self._outbound.append((now + self.latency, step.received))
