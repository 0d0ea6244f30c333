"""A running instance of a design, in a shared library that holds it and the stream loop."""

import ctypes
import weakref
from collections.abc import Callable, Sequence
from ctypes import c_size_t, c_uint64, c_void_p
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arf_hdl.errors import ArfError
from arf_sim.verilated import ports
from arf_sim.verilated.library import load_library

PATIENCE_CYCLES = 1_000_000


class _Progress(ctypes.Structure):
    _fields_ = (("sent", c_uint64), ("received", c_uint64), ("cycles", c_uint64), ("waited", c_uint64))


class VerilatedDesign:
    """A design just out of reset, whose memories hold random values that are the same on every run.

    The top level has `aclk`, a synchronous `aresetn` and, for each channel, an input stream `s_<channel>_t*`
    and an output stream `m_<channel>_t*`. Its other inputs are tied to 0. `key` names the design in the
    cache, and `verilog` is called only if it is not there. `startup_cycles` is how long it may take to
    become ready after its reset. `repeated` names a module with many instances, to be compiled only once.

    `cycles` is the sum, over all exchanges, of the clocks from the first accepted beat to the last transfer.
    `taken_at` and `replied_at` hold the clock of each transfer of the latest exchange, which `waited` for its
    first beat to be accepted.
    """

    def __init__(
        self,
        key: str,
        verilog: Callable[[], str],
        top: str = "arf_core",
        channels: Sequence[str] = ("axis", "state"),
        *,
        startup_cycles: int = 0,
        repeated: str | None = None,
    ) -> None:
        self.cycles = self.waited = 0
        self.taken_at = self.replied_at = np.zeros(0, np.int64)
        self._patience = PATIENCE_CYCLES + startup_cycles
        self._channels = list(channels)
        self._library = _load(key, verilog, top, channels, repeated)
        self._handle = self._library.design_open()
        weakref.finalize(self, self._library.design_close, self._handle)

    def exchange(
        self, channel: str, beats: NDArray[np.uint8], replies: int, reply_bytes: int
    ) -> NDArray[np.uint8]:
        """Send `beats` at full rate, and run until all are accepted and `replies` beats have come back.

        Beats are rows of little-endian bytes, and the last one has tlast set. The output is ready throughout;
        those of other channels are not.
        """
        if channel not in self._channels:
            raise ArfError(f"there is no channel {channel!r}; use one of {self._channels}")
        index = self._channels.index(channel)
        beat_bytes = self._library.design_beat_bytes(self._handle, index)
        if beats.dtype != np.uint8 or beats.shape[1:] != (beat_bytes,):
            raise ArfError(
                f"s_{channel}_tdata takes uint8 of shape (n, {beat_bytes}), not {beats.dtype} {beats.shape}"
            )
        if reply_bytes != (port_bytes := self._library.design_reply_bytes(self._handle, index)):
            raise ArfError(f"m_{channel}_tdata has {port_bytes} bytes, not {reply_bytes}")

        beats = np.ascontiguousarray(beats)
        received = np.empty((replies, reply_bytes), np.uint8)
        clocks = np.zeros(len(beats) + replies, np.int64)
        progress = self._library.design_exchange(
            self._handle,
            index,
            *(beats.ctypes.data, len(beats)),
            *(received.ctypes.data, replies),
            clocks.ctypes.data,
            self._patience,
        )
        self.taken_at, self.replied_at = np.split(clocks, [len(beats)])
        self.cycles, self.waited = self.cycles + progress.cycles, progress.waited
        if progress.received > replies:
            raise ArfError(f"the design sent more than the {replies} beats expected on m_{channel}")
        if progress.sent < len(beats) or progress.received < replies:
            raise ArfError(
                f"the design made no progress on {channel} for {self._patience:,} cycles, after taking "
                f"{progress.sent} of {len(beats)} beats and giving {progress.received} of {replies} replies"
            )
        return received


def _load(
    key: str, verilog: Callable[[], str], top: str, channels: Sequence[str], repeated: str | None
) -> ctypes.CDLL:
    def write_ports(directory: Path) -> None:
        model_header = (directory / "Vtop.h").read_text()
        (directory / "ports.h").write_text(ports.connect_function(model_header, channels))

    keys = [key, *channels, Path(ports.__file__).read_text()]
    library = load_library("stream_loop.cpp", keys, verilog, top, repeated, write_ports)
    for width in (library.design_beat_bytes, library.design_reply_bytes):
        width.argtypes = [c_void_p, c_size_t]
        width.restype = c_size_t
    library.design_exchange.argtypes = [c_void_p, c_size_t] * 4
    library.design_exchange.restype = _Progress
    return library
