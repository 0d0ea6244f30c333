"""A running design that is reached only through the two pins of a UART."""

import ctypes
import weakref
from collections.abc import Callable
from ctypes import c_char_p, c_double, c_size_t, c_uint64, c_void_p
from typing import NamedTuple

from arf_sim.verilated.library import load_library

_SETTLING_CLOCKS = 64  # for which a design may look idle while work passes from one part to the next


class _Progress(ctypes.Structure):
    _fields_ = (("sent", c_uint64), ("received", c_uint64), ("cycles", c_uint64), ("idle", c_uint64))


class Step(NamedTuple):
    sent: int
    received: bytes
    cycles: int
    idle: bool  # nothing more will happen until it is sent something


class UartDesign:
    """A design just out of reset, whose top level has `clk`, a synchronous `rst`, `rx`, `tx` and `status`.

    It is at work while `status` has one of the bits of `active`. See `load_library` for the other arguments.
    """

    def __init__(
        self,
        key: str,
        verilog: Callable[[], str],
        top: str,
        *,
        clock_hz: int,
        baud: int,
        active: int,
        repeated: str | None = None,
    ) -> None:
        self.clock_hz, self.baud, self._active = clock_hz, baud, active
        self._patience = _SETTLING_CLOCKS + 2 * clock_hz // baud
        self._library = library = load_library("uart_loop.cpp", [key], verilog, top, repeated)
        library.design_reset.argtypes = library.design_status.argtypes = [c_void_p]
        library.design_run.argtypes = [c_void_p, c_char_p, c_size_t, c_char_p, *[c_size_t] * 3, c_double]
        library.design_run.restype = _Progress
        self._handle = library.design_open()
        weakref.finalize(self, library.design_close, self._handle).atexit = False  # a thread may be using it
        self.reset()

    @property
    def status(self) -> int:
        return self._library.design_status(self._handle)

    def reset(self) -> None:
        """For one clock."""
        self._library.design_reset(self._handle)

    def run(self, data: bytes, cycles: int, baud: float) -> Step:
        """Sends as much of `data` as `cycles` allow, and listens, both at `baud`. It stops early if idle."""
        received = ctypes.create_string_buffer(cycles)
        progress = self._library.design_run(
            self._handle,
            data,
            len(data),
            received,
            cycles,
            self._active,
            self._patience,
            baud / self.clock_hz,
        )
        return Step(progress.sent, received.raw[: progress.received], progress.cycles, bool(progress.idle))
