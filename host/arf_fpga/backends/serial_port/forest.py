"""A board behind a serial port as a backend."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arf_boards.link.protocol import USUAL_BAUDS, Identity, Items, Operation
from arf_fpga.backends.board_driver import BoardDriver, require_identity, require_timeout
from arf_fpga.backends.serial_port.commands import Commands
from arf_fpga.backends.serial_port.line import Line, port_advice
from arf_fpga.backends.serial_port.session import Session
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry
from arf_hdl.samples import Results, Samples
from arf_hdl.spec import Spec
from arf_hdl.wire import Access

_MOST_SAMPLE_CLOCKS = 4096  # a visit to each tree of the largest lane, and as much again for waiting


class SerialForest(BoardDriver):
    """A forest on a board, which opening resets. Without a `baud`, the usual rates are tried.

    Without `scores`, results have only their class, and take one byte each. `timeout` is in seconds.
    """

    def __init__(
        self,
        spec: Spec,
        *,
        port: str | os.PathLike[str] | None = None,
        baud: int | None = None,
        scores: bool = True,
        timeout: float = 10.0,
    ) -> None:
        if port is None:
            raise ArfError(f"the serial backend needs a --port; {port_advice()}")
        if baud is not None and not (isinstance(baud, int | np.integer) and 0 < baud < 2**31):
            raise ArfError(f"baud must be a positive whole number, such as {USUAL_BAUDS[0]}, not {baud!r}")
        require_timeout(timeout)
        bauds = USUAL_BAUDS if baud is None else (int(baud),)
        self._items = Items(Geometry(spec))
        self._operation = Operation.SCORE if scores else Operation.CLASSIFY
        self._line = Line(os.fspath(port), bauds[0], timeout)
        try:
            self._session = Session(self._line, bauds, timeout)
            require_identity(self._session.identity, Identity.of(spec), f"the board on {self._line.name}")
            self._session.begin()
        except BaseException:
            self.close()
            raise
        self._commands = Commands(self._items, self._session.identity.buffer_bytes)
        super().__init__(self._items.state, self._session.identity.lanes, self._line.name)

    def close(self) -> None:
        self._line.close()

    def process(self, samples: Samples) -> Results:
        commands = list(self._commands.for_samples(self._operation, samples))
        replies = self._guarded(lambda: self._session.exchange(commands), changes=True)
        beats = np.frombuffer(replies, np.uint8).reshape(-1, self._items.reply_bytes(self._operation))
        self._note_work(len(samples.modes) * _MOST_SAMPLE_CLOCKS)
        if self._operation == Operation.SCORE:
            return self._items.unpack_results(beats)[0]
        return Results(beats[:, 0], np.zeros((len(beats), 0), np.uint32))

    def _transfer(self, accesses: Sequence[Access]) -> NDArray[np.uint32]:
        commands = [command for access in accesses for command in self._commands.for_access(access)]
        return np.frombuffer(self._session.exchange(commands), "<u4")

    def _start_afresh(self) -> None:
        self._session.begin()
