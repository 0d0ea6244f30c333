"""Stops a design that cannot fit before any tool spends minutes on it."""

import logging
from collections.abc import Iterator
from typing import Any

from arf_boards.boards import BOARDS, Board
from arf_boards.estimate import estimate
from arf_boards.resources import TITLES, Resources, excess
from arf_hdl.errors import ArfError
from arf_hdl.spec import Spec, configure
from arf_hdl.state.banks import MOST_BANKS

logger = logging.getLogger(__name__)

_DOUBT = 1.2  # LUTs and flip-flops are estimated to within this factor; the rest are counted
_SMALLEST = {"trees": 1, "lanes": 1, "depth": 1, "slots": 1}
_SMALLEST |= dict.fromkeys(("level_nodes", "leaves", "tests", "split_width", "queue"), 2)


def require_room(spec: Spec, board: Board) -> None:
    """Refuses what is surely more than the chip has, and warns of what is only above the ceilings."""
    needed = estimate(spec, board).resources
    least = needed._replace(lut=needed.lut / _DOUBT, ff=needed.ff / _DOUBT)
    if excess(least, board.room):
        message = shortage(spec, board, needed, board.room)
        if board.name in BOARDS:  # halving one setting is often far from enough
            forest = "a compact core" if board.family == "ice40" else "a forest"
            message += f"; or let `arf-fpga init --board {board.name}` choose {forest} that fits"
        raise ArfError(message)
    if excess(needed, board.budget):
        logger.warning(shortage(spec, board, needed, board.budget))


def shortage(spec: Spec, board: Board, needed: Resources, limits: Resources) -> str:
    """Names the scarcest resource, and the settings that save most of it."""
    scarce = excess(needed, limits)[0]
    amount = getattr(needed, scarce)
    left = {
        f"{key}={str(value).lower()}": getattr(
            estimate(configure(spec, **{key: value}), board).resources, scarce
        )
        for key, value in _savings(spec, board)
    }
    best = sorted((setting for setting in left if left[setting] < 0.97 * amount), key=left.__getitem__)[:3]
    remedy = " or ".join(f"{setting} (to {left[setting]:,.0f})" for setting in best)
    verb = "has room for" if limits == board.room else "allows"
    return (
        f"this forest needs about {amount:,.0f} {TITLES[scarce]}, and {board.name} {verb} "
        f"{getattr(limits, scarce):,.0f}; "
        + (f"lower it with --set {remedy}" if best else "use fewer features or classes")
    )


def _savings(spec: Spec, board: Board) -> Iterator[tuple[str, Any]]:
    settings = dict(spec.learner) | dict(spec.hardware)
    yield from ((key, settings[key] // 2) for key, least in _SMALLEST.items() if settings[key] >= 2 * least)
    if spec.learner.reuse:  # which needs background trees
        yield "reuse", False
    elif spec.learner.background:
        yield "background", False
    if board.kit is None and not spec.hardware.is_compact and not spec.hardware.statistics_banks:
        yield "statistics_banks", MOST_BANKS
