"""What a core would use of a board, and how fast it would be, without running any tool."""

import math
from dataclasses import dataclass

from arf_boards.boards import Board
from arf_boards.estimate.cycles import cycles_per_sample
from arf_boards.estimate.logic import logic_cost
from arf_boards.estimate.memories import memories_cost
from arf_boards.link.protocol import Items, Operation
from arf_boards.resources import Resources, excess, total
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.spec import Spec
from arf_hdl.wire import beat_bytes

# An iCE40 board is filled to the brim, so its LUTs are all the logic cells that nextpnr places.
_ICE40_LINK = Resources(lut=680, ff=490)  # with the shell
_LONE_FLIP_FLOPS = 0.55  # the share that no LUT of their own feeds, and that so take a logic cell


@dataclass(frozen=True)
class Estimate:
    """`link_rate` is the samples a second that the board's link can carry, if it has one."""

    board: Board
    resources: Resources
    cycles_per_sample: float
    clock_mhz: float
    link_rate: float | None
    lacks_memory: bool  # for external statistics

    @property
    def fits(self) -> bool:
        return not self.lacks_memory and not excess(self.resources, self.board.budget)

    @property
    def core_rate(self) -> float:
        return self.clock_mhz * 1e6 / self.cycles_per_sample

    @property
    def rate(self) -> float:
        return min(self.core_rate, self.link_rate or math.inf)


def estimate(spec: Spec, board: Board, clock_mhz: float | None = None) -> Estimate:
    layouts = Layouts(spec)
    amounts = total(logic_cost(layouts, board.family), memories_cost(layouts, board.family))
    if board.family == "ice40" and board.kit:
        amounts = total(amounts, _ICE40_LINK)
        amounts = amounts._replace(lut=amounts.lut + _LONE_FLIP_FLOPS * amounts.ff)
    if board.kit:  # whose results are one byte each
        busier_direction = Items(layouts.geometry).request_bytes(Operation.CLASSIFY)
    else:
        busier_direction = max(beat_bytes(layouts.wire.sample), beat_bytes(layouts.wire.result))
    return Estimate(
        board,
        Resources(*map(math.ceil, amounts)),
        cycles_per_sample(layouts),
        clock_mhz or board.clock_mhz,
        board.link.bytes_per_second / busier_direction if board.link else None,
        lacks_memory=layouts.external and board.kit is not None,
    )
