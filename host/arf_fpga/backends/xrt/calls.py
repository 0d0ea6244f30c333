"""Calls of the kernel on two sets of buffers, so that the host works on one while the card has the other."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_boards.alveo.interface import (
    BEAT_BYTES,
    VERSION,
    Fault,
    Items,
    Operation,
    Report,
    bank_arguments,
    slot_bytes,
)
from arf_fpga.backends.xrt.runtime import RESET_ADVICE, Runtime, Unfinished
from arf_hdl.errors import ArfError, BoardReset
from arf_hdl.state.banks import Banks
from arf_hdl.wire import Beats

_TICKETS = 2**31 - 1  # from 1 up, since pyxrt takes a C int
_FAULTS = {
    Fault.READ: "a bus error in reading its memory",
    Fault.WRITE: "a bus error in writing its memory",
    Fault.OPERATION: "an unknown operation",
    Fault.STATISTICS: "a bus error in the memory of its statistics",
}


class Batch(NamedTuple):
    items: Beats
    replies: int


class _Call(NamedTuple):
    operation: Operation
    ticket: int
    previous: int | None  # None if it does not matter what the kernel did before
    replies: int
    buffers: dict[str, Any]


class Calls:
    """Each report names the call before its own, which shows whether anything else has had the kernel.

    `connect` is called when the card is first needed, and again after `close`; `check` then sees its report.
    `cycles` sums the kernel's clocks over the calls that had samples, and `state_cycles` over the rest.
    """

    def __init__(
        self,
        items: Items,
        connect: Callable[[], Runtime],
        check: Callable[[Report], None],
        buffer_bytes: int,
        timeout: float,
    ) -> None:
        self.cycles = self.state_cycles = 0
        self._geometry = items.geometry
        self._connect, self._check, self._timeout = connect, check, timeout
        self._slots = {operation: tuple(map(slot_bytes, pair)) for operation, pair in items.formats.items()}
        self._buffer_bytes = max(buffer_bytes, *map(max, self._slots.values()))
        self._runtime: Runtime | None = None
        self._buffers: Iterator[dict[str, Any]] = iter(())
        self._running: Any = None
        # A random start, so that no report that an earlier process left in the memory passes for ours.
        self._ticket = secrets.randbelow(_TICKETS) + 1
        self._previous: int | None = None

    def capacity(self, operation: Operation) -> int:
        """Items in one call."""
        return self._buffer_bytes // max(self._slots[operation])

    def open(self) -> Runtime:
        if self._runtime is None:
            return self._set_up(self._connect())
        self._settle(self._runtime)
        return self._runtime

    def _set_up(self, runtime: Runtime) -> Runtime:
        """The kernel says how many banks of statistics it has, so an xclbin of any hardware will do."""
        sizes = {"items": self._buffer_bytes, "replies": self._buffer_bytes, "report": BEAT_BYTES}
        sets = [{name: runtime.allocate(name, size) for name, size in sizes.items()} for _ in range(2)]
        self._runtime, self._buffers = runtime, cycle(sets)
        continuing = self._previous is not None
        try:
            banks = Banks(self._geometry, self._command(runtime, Operation.IDENTIFY).banks)
            for name, *_ in bank_arguments(banks.count):
                sets[0][name] = sets[1][name] = runtime.allocate(name, banks.bank_bytes)
        except BaseException:
            self.close()
            raise
        if continuing and banks.count:
            raise BoardReset(
                f"{runtime.name} was let go, and with it the memory of the forest's statistics; "
                "load a checkpoint"
            )
        return runtime

    def close(self) -> None:
        if self._runtime:
            with suppress(ArfError):
                self._settle(self._runtime)
        self._let_go()

    def _let_go(self) -> None:
        """XRT frees the kernel and the buffers once nothing refers to them."""
        self._runtime, self._buffers, self._running = None, iter(()), None

    def reset(self) -> None:
        self._previous = None
        self._command(self.open(), Operation.RESET)

    def exchange(self, operation: Operation, batches: Iterable[Batch]) -> Iterator[Beats]:
        """Yields each batch's replies. Only one call is ever started, so their order is not left to XRT."""
        runtime, running = self.open(), None
        for batch in batches:
            buffers = next(self._buffers)
            runtime.send(buffers["items"], _in_slots(batch.items, self._slots[operation][0]))
            if running:
                self._finish(runtime, running)
            finished = running
            running = self._start(runtime, operation, buffers, len(batch.items), batch.replies)
            if finished:
                yield self._replies(runtime, finished)
        if running:
            self._finish(runtime, running)
            yield self._replies(runtime, running)

    def _command(self, runtime: Runtime, operation: Operation) -> Report:
        return self._finish(runtime, self._start(runtime, operation, next(self._buffers), 0, 0))

    def _start(
        self, runtime: Runtime, operation: Operation, buffers: dict[str, Any], count: int, replies: int
    ) -> _Call:
        self._ticket = self._ticket % _TICKETS + 1
        call = _Call(operation, self._ticket, self._previous, replies, buffers)
        self._running = runtime.start(
            {"operation": int(operation), "count": count, "ticket": call.ticket} | buffers
        )
        self._previous = call.ticket
        return call

    def _settle(self, runtime: Runtime) -> None:
        """After an error or Ctrl-C too, no buffer may be reused or freed while the kernel has it."""
        if self._running is not None:
            try:
                runtime.wait(self._running, self._timeout)
            except ArfError as error:
                if isinstance(error, Unfinished):
                    runtime.abandon(self._running, self._buffers)
                self._let_go()
                raise
            self._running = None

    def _finish(self, runtime: Runtime, call: _Call) -> Report:
        self._settle(runtime)
        report = Report.unpack(runtime.fetch(call.buffers["report"], BEAT_BYTES).tobytes())
        if report.ticket != call.ticket:
            raise ArfError(f"the kernel on {runtime.name} could not write its report; {RESET_ADVICE}")
        if report.version != VERSION:
            raise ArfError(f"the kernel on {runtime.name} is of another version of arf-fpga; build it again")
        self._check(report)
        met = report.faults
        if call.operation == Operation.IDENTIFY:
            met &= ~Fault.STATISTICS  # which is an earlier forest's
        if faults := [text for fault, text in _FAULTS.items() if met & fault]:
            raise ArfError(f"the kernel on {runtime.name} met {' and '.join(faults)}; {RESET_ADVICE}")
        if call.previous not in (None, report.previous):
            raise BoardReset(
                f"{runtime.name} was reset or used by another program, so the forest is lost; "
                "load a checkpoint"
            )
        if report.replies != call.replies:
            raise ArfError(
                f"{runtime.name} gave {report.replies} replies, not {call.replies}; {RESET_ADVICE}"
            )
        if call.operation == Operation.SAMPLES:
            self.cycles += report.cycles
        else:
            self.state_cycles += report.cycles
        return report

    def _replies(self, runtime: Runtime, call: _Call) -> Beats:
        slot = self._slots[call.operation][1]
        return runtime.fetch(call.buffers["replies"], call.replies * slot).reshape(-1, slot)


def _in_slots(items: Beats, slot: int) -> NDArray[np.uint8]:
    slots = np.zeros((len(items), slot), np.uint8)
    slots[:, : items.shape[1]] = items
    return slots
