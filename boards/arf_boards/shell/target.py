"""A board with its clock and baud rate settled, and the files that Amaranth plans for it."""

import logging
from dataclasses import dataclass, replace
from typing import Any, Self

from amaranth.build.run import BuildPlan

from arf_boards.boards import BOARDS, Board, Kit
from arf_boards.link import DEFAULT_BUFFER_BYTES, SERIAL_TOP, serial_verilog
from arf_boards.link.uart import BitRate
from arf_boards.shell.platforms import load_platform
from arf_boards.shell.pll import PLLS, Pll
from arf_boards.shell.top_level import Shell
from arf_hdl.errors import ArfError
from arf_hdl.spec import Spec

logger = logging.getLogger(__name__)

NAME = "arf"  # of the top module, and of the files


@dataclass(frozen=True)
class Target:
    board: Board
    kit: Kit
    pll: Pll

    @classmethod
    def of(cls, board: Board, clock_mhz: float | None = None, baud: int | None = None) -> Self:
        if board.kit is None:
            others = ", ".join(name for name, listed in BOARDS.items() if listed.kit)
            raise ArfError(
                f"{board.name} has no UART shell; write its core with `arf-fpga generate`, "
                f"or choose from {others}"
            )
        oscillator_hz = load_platform(board.kit.platform).default_clk_frequency
        pll = PLLS[board.family].up_to(board.clock_mhz if clock_mhz is None else clock_mhz, oscillator_hz)
        if clock_mhz is not None and round(pll.clock_mhz, 2) != round(clock_mhz, 2):
            logger.info("the PLL's nearest clock below %g MHz is %.2f MHz", clock_mhz, pll.clock_mhz)
        target = cls(board, replace(board.kit, baud=baud or board.kit.baud), pll)
        BitRate(target.clock_hz, target.kit.baud)  # refuses a rate that the clock cannot serve
        return target

    @property
    def clock_hz(self) -> int:
        return round(self.pll.clock_mhz * 1e6)

    @property
    def bitstream_name(self) -> str:
        return f"{NAME}.bin" if self.board.family == "ice40" else f"{NAME}.bit"

    def verilog(self, spec: Spec) -> str:
        """The forest and its link."""
        return serial_verilog(
            spec,
            clock_hz=self.clock_hz,
            baud=self.kit.baud,
            buffer_bytes=self.kit.buffer_bytes or DEFAULT_BUFFER_BYTES,
        )

    def plan(self, verilog: str, **overrides: Any) -> BuildPlan:
        """The shell round `verilog`, its constraints and its scripts. `overrides` are Amaranth's."""
        platform = load_platform(self.kit.platform)
        platform.add_file(f"{SERIAL_TOP}.v", verilog)
        try:
            # Without the paths of Python's files, so that the same design gives the same plan anywhere.
            return platform.prepare(Shell(self.kit, self.pll), NAME, emit_src=False, **overrides)
        except Exception as error:  # whatever a user's platform raises
            raise ArfError(
                f"the platform {self.kit.platform} does not take the shell: {type(error).__name__}: {error}"
            ) from None
