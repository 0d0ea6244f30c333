"""The boards, and the share of each that a forest may take."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from arf_boards.families import FAMILIES
from arf_boards.resources import TITLES, Resources, excess
from arf_hdl.errors import ArfError

# The usual ceilings. They leave room for a shell, and for the router.
CEILINGS = Resources(lut=0.7, ff=0.7, bram=0.8, uram=0.8, dsp=0.8)
# An iCE40 board's estimate counts the shell, and its router copes with a full chip.
_ICE40_CEILINGS = Resources(lut=0.98, ff=0.98, bram=1, uram=1, dsp=1)
DEFAULT_BOARD = "ulx3s-85f"


@dataclass(frozen=True)
class Link:
    name: str
    bytes_per_second: float  # in each direction


@dataclass(frozen=True)
class Kit:
    """What `build` and `flash` need to know of a board with a UART, besides its Amaranth platform."""

    platform: str  # MODULE:CLASS, or FILE.py:CLASS
    loader: str | None  # openFPGALoader's name for the board
    baud: int
    buffer_bytes: int | None = None  # of the link, where its default takes too much RAM
    buffer_bram: int = 8  # the block RAMs that those buffers take
    reset_button: str | None = None  # a resource, where the platform has no `default_rst`
    tied_pins: tuple[tuple[str, int], ...] = ()  # RESOURCE or RESOURCE.SIGNAL, and its logical value
    flash_only: bool = False  # the USB bridge reaches the flash, but not the FPGA's SRAM

    @property
    def link(self) -> Link:
        return Link(f"UART at {self.baud / 1e6:g} Mbaud", self.baud / 10)  # with a start and a stop bit


@dataclass(frozen=True)
class Board:
    """`device` is what the chip has, and `budget` what a forest may use of it. `build` needs a `kit`."""

    name: str
    chip: str
    family: str
    device: Resources
    budget: Resources
    link: Link | None
    clock_mhz: float
    kit: Kit | None = None

    @property
    def room(self) -> Resources:
        """What the link's buffers leave of the chip."""
        return self.device._replace(bram=self.device.bram - (self.kit.buffer_bram if self.kit else 0))


def _board(name: str, chip: str, family: str, device: Resources, mhz: float, reach: Kit | Link) -> Board:
    ceilings = _ICE40_CEILINGS if family == "ice40" else CEILINGS
    budget = Resources(*(round(amount * share) for amount, share in zip(device, ceilings, strict=True)))
    link, kit = (reach.link, reach) if isinstance(reach, Kit) else (reach, None)
    board = Board(name, chip, family, device, budget, link, mhz, kit)
    return replace(board, budget=Resources(*map(min, budget, board.room)))


_FT231X, _FT2232H = 3_000_000, 12_000_000  # the highest baud rates of the USB bridges


def _ulx3s(size: str) -> Kit:
    # Left to float, these may restart the ESP32, which shares the JTAG pins, or reload the FPGA.
    tied = (("esp32.gpio0", 1), ("program", 0))
    platform = f"amaranth_boards.ulx3s:ULX3S_{size}_Platform"
    return Kit(platform, "ulx3s", _FT231X, reset_button="button_fire", tied_pins=tied)


def _ecpix5(size: str) -> Kit:
    return Kit(f"amaranth_boards.ecpix5:ECPIX5{size}Platform", "ecpix5", _FT2232H)


_ARTY = Kit("amaranth_boards.arty_a7:ArtyA7_100Platform", "arty_a7_100t", _FT2232H, buffer_bram=4)
_ICEBREAKER = Kit(
    "amaranth_boards.icebreaker:ICEBreakerPlatform",
    "ice40_generic",
    _FT2232H // 8,  # six clocks a bit
    buffer_bytes=512,
    buffer_bram=2,
    reset_button="button",
    flash_only=True,
)

_ECP5_12 = Resources(lut=12_144, ff=12_144, bram=32, dsp=28)
_ECP5_25 = Resources(lut=24_288, ff=24_288, bram=56, dsp=28)
_ECP5_45 = Resources(lut=43_848, ff=43_848, bram=108, dsp=72)
_ECP5_85 = Resources(lut=83_640, ff=83_640, bram=208, dsp=156)
_UP5K = Resources(lut=5280, ff=5280, bram=30, uram=4, dsp=8)
_ARTIX_100 = Resources(lut=63_400, ff=126_800, bram=135, dsp=240)
_THREE_DIES = Resources(lut=1_303_680, ff=2_607_360, bram=2016, uram=960, dsp=9024)
_FOUR_DIES = Resources(lut=1_728_000, ff=3_456_000, bram=2688, uram=1280, dsp=12_288)
_PCIE = Link("PCIe 3.0 x16", 15.75e9)

BOARDS = {
    board.name: board
    for board in (
        _board("icebreaker", "iCE40UP5K", "ice40", _UP5K, 9, _ICEBREAKER),
        _board("ulx3s-12f", "LFE5U-12F", "ecp5", _ECP5_12, 75, _ulx3s("12F")),
        _board("ulx3s-25f", "LFE5U-25F", "ecp5", _ECP5_25, 75, _ulx3s("25F")),
        _board("ulx3s-45f", "LFE5U-45F", "ecp5", _ECP5_45, 75, _ulx3s("45F")),
        _board("ulx3s-85f", "LFE5U-85F", "ecp5", _ECP5_85, 75, _ulx3s("85F")),
        _board("ecpix5-45f", "LFE5UM5G-45F", "ecp5", _ECP5_45, 90, _ecpix5("45")),
        _board("ecpix5-85f", "LFE5UM5G-85F", "ecp5", _ECP5_85, 90, _ecpix5("85")),
        _board("arty-a7-100", "XC7A100T", "xc7", _ARTIX_100, 100, _ARTY),
        _board("alveo-u55c", "XCU55C", "xcup", _THREE_DIES, 200, _PCIE),
        _board("alveo-u280", "XCU280", "xcup", _THREE_DIES, 200, _PCIE),
        _board("alveo-u250", "XCU250", "xcup", _FOUR_DIES, 200, _PCIE),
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
        title = "your budget" if budget else family
        return Board(title, family, family, limits, limits, None, FAMILIES[family].clock_mhz)
    if (board := BOARDS.get(name or DEFAULT_BOARD)) is None:
        raise ArfError(f"there is no board {name!r}; choose from {', '.join(BOARDS)}")
    if family not in (None, board.family):
        raise ArfError(f"{board.name} is of the family {board.family}, not {family}; leave out --family")
    ceilings = board.budget._replace(**budget)
    if over := excess(ceilings, board.room):
        room = f"{getattr(board.room, over[0]):,} {TITLES[over[0]]}"
        raise ArfError(
            f"{board.name} has room for {room}; lower that budget, or name a --family in its place"
        )
    return replace(board, budget=ceilings)
