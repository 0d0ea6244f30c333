"""A board without hardware: its design in Verilator, behind a pseudo-terminal."""

import math
import os

from arf_boards.link import DEFAULT_BAUD, DEFAULT_BUFFER_BYTES, SERIAL_TOP, STATUS, serial_key, serial_verilog
from arf_boards.link.protocol import Items
from arf_boards.link.uart import BitRate
from arf_hdl.errors import ArfError
from arf_hdl.export.verilog import lane_module
from arf_hdl.geometry import Geometry
from arf_hdl.spec import Spec
from arf_sim.verilated.library import MANY_INSTANCES
from arf_sim.verilated.uart import UartDesign

if os.name != "posix":
    raise ArfError("a virtual board needs pseudo-terminals; use Linux, macOS or WSL")

from arf_sim.bridge import Bridge

_CLOCKS_PER_BIT = 8
_AT_WORK = STATUS.const({"receiving": 1, "sending": 1, "busy": 1}).as_bits()


class VirtualBoard(Bridge):
    """`with VirtualBoard(spec) as board:` serves `board.port` to the `serial` backend.

    It simulates `SerialCore` as it goes into a bitstream, by default with eight clocks a bit. The first board
    of each design compiles it.
    """

    def __init__(
        self,
        spec: Spec,
        *,
        clock_hz: int | None = None,
        baud: int = DEFAULT_BAUD,
        buffer_bytes: int = DEFAULT_BUFFER_BYTES,
        latency: float = 0.001,
    ) -> None:
        if not 0 <= latency < math.inf:
            raise ArfError(f"the latency must be zero or more seconds, not {latency}")
        self.spec, self.baud = spec, baud
        clock_hz = _CLOCKS_PER_BIT * baud if clock_hz is None else clock_hz
        # Refused now, before a compilation is announced.
        BitRate(clock_hz, baud)
        buffer_bytes = Items(Geometry(spec)).buffer_bytes(buffer_bytes)
        link = {"clock_hz": clock_hz, "baud": baud, "buffer_bytes": buffer_bytes}
        design = UartDesign(
            serial_key(spec, **link),
            lambda: serial_verilog(spec, **link),
            SERIAL_TOP,
            clock_hz=clock_hz,
            baud=baud,
            active=_AT_WORK,
            repeated=lane_module() if spec.hardware.lanes >= MANY_INSTANCES else None,
        )
        super().__init__(design, latency)

    @property
    def status(self) -> dict[str, bool]:
        """What the LEDs would show."""
        flags = STATUS.from_bits(self._design.status)
        return {name: bool(flags[name]) for name, _ in STATUS}
