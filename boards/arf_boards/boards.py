"""The boards, and the share of each that a forest may take."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from arf_boards.families import FAMILIES
from arf_boards.resources import TITLES, Resources
from arf_hdl.errors import ArfError

# The usual ceilings. They leave room for a shell, and for the router.
CEILINGS = Resources(lut=0.7, ff=0.7, bram=0.8, uram=0.8, dsp=0.8)
DEFAULT_BOARD = "ulx3s-85f"


@dataclass(frozen=True)
class Link:
    name: str
    bytes_per_second: float  # in each direction


@dataclass(frozen=True)
class Board:
    """`device` is what the chip has, and `budget` what a forest may use of it."""

    name: str
    chip: str
    family: str
    device: Resources
    budget: Resources
    link: Link | None


def _uart(megabaud: int) -> Link:
    return Link(f"UART at {megabaud} Mbaud", megabaud * 1e6 / 10)  # with a start and a stop bit


def _board(name: str, chip: str, family: str, device: Resources, link: Link) -> Board:
    budget = Resources(*(math.floor(amount * share) for amount, share in zip(device, CEILINGS, strict=True)))
    return Board(name, chip, family, device, budget, link)


_ECP5_25 = Resources(lut=24_288, ff=24_288, bram=56, dsp=28)
_ECP5_45 = Resources(lut=43_848, ff=43_848, bram=108, dsp=72)
_ECP5_85 = Resources(lut=83_640, ff=83_640, bram=208, dsp=156)
_UP5K = Resources(lut=5280, ff=5280, bram=30, dsp=8)
_ARTIX_100 = Resources(lut=63_400, ff=126_800, bram=135, dsp=240)
_THREE_DIES = Resources(lut=1_303_680, ff=2_607_360, bram=2016, uram=960, dsp=9024)
_FOUR_DIES = Resources(lut=1_728_000, ff=3_456_000, bram=2688, uram=1280, dsp=12_288)
_PCIE = Link("PCIe 3.0 x16", 15.75e9)

BOARDS = {
    board.name: board
    for board in (
        _board("icebreaker", "iCE40UP5K", "ice40", _UP5K, _uart(12)),
        _board("ulx3s-25f", "LFE5U-25F", "ecp5", _ECP5_25, _uart(3)),
        _board("ulx3s-45f", "LFE5U-45F", "ecp5", _ECP5_45, _uart(3)),
        _board("ulx3s-85f", "LFE5U-85F", "ecp5", _ECP5_85, _uart(3)),
        _board("ecpix5-45f", "LFE5UM5G-45F", "ecp5", _ECP5_45, _uart(12)),
        _board("ecpix5-85f", "LFE5UM5G-85F", "ecp5", _ECP5_85, _uart(12)),
        _board("arty-a7-100", "XC7A100T", "xc7", _ARTIX_100, _uart(12)),
        _board("alveo-u55c", "XCU55C", "xcup", _THREE_DIES, _PCIE),
        _board("alveo-u280", "XCU280", "xcup", _THREE_DIES, _PCIE),
        _board("alveo-u250", "XCU250", "xcup", _FOUR_DIES, _PCIE),
    )
}


def choose_board(
    name: str | None, family: str | None = None, budget: Mapping[str, int] | None = None
) -> Board:
    """A listed board, or any chip of a family. `budget` replaces its ceilings; a family alone has none."""
    budget = budget or {}
    if unknown := budget.keys() - TITLES.keys():
        raise ArfError(f"there is no resource {min(unknown)!r}; choose from {', '.join(TITLES)}")
    for resource, most in budget.items():
        if type(most) is not int or most < 0:
            raise ArfError(f"the budget of {resource} must be a whole number, not {most!r}")
    if family is not None and family not in FAMILIES:
        raise ArfError(f"there is no FPGA family {family!r}; choose from {', '.join(FAMILIES)}")
    if name is None and (family or budget):
        family = family or BOARDS[DEFAULT_BOARD].family
        limits = Resources(*[math.inf] * len(TITLES))._replace(**budget)
        return Board("your budget" if budget else family, family, family, limits, limits, link=None)
    if (board := BOARDS.get(name or DEFAULT_BOARD)) is None:
        raise ArfError(f"there is no board {name!r}; choose from {', '.join(BOARDS)}")
    if family not in (None, board.family):
        raise ArfError(f"{board.name} is of the family {board.family}, not {family}; leave out --family")
    return replace(board, budget=board.budget._replace(**budget))
