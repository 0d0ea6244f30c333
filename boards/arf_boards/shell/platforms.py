"""Amaranth platforms by name: those of the listed boards, and a user's own."""

import pkgutil
import runpy
from dataclasses import replace
from typing import Any

from amaranth.build import Platform, ResourceError

from arf_boards.boards import Board, Kit, choose_board
from arf_boards.link import DEFAULT_BAUD
from arf_hdl.errors import ArfError

# By Amaranth's names for the toolchain and the family.
_FAMILIES = {("Trellis", "ecp5"): "ecp5", ("IceStorm", "iCE40"): "ice40", ("Vivado", "series7"): "xc7"}


def load_platform(name: str) -> Any:
    """A new instance of MODULE:CLASS or FILE.py:CLASS. It must have an oscillator and a UART."""
    source, _, attribute = name.rpartition(":")
    if not source or not attribute.isidentifier():
        raise ArfError(f"{name!r} names no platform; write MODULE:CLASS or FILE.py:CLASS")
    try:
        is_file = source.endswith(".py")
        found = runpy.run_path(source).get(attribute) if is_file else pkgutil.resolve_name(name)
        platform = found() if callable(found) else None
    except Exception as error:  # whatever the user's code raises
        raise ArfError(f"cannot load the platform {name}: {type(error).__name__}: {error}") from None
    if not isinstance(platform, Platform):
        raise ArfError(f"{source} has no Amaranth platform called {attribute}; name its class")
    if not _has_oscillator(platform):
        raise ArfError(f"{name} has no oscillator; set `default_clk` to a resource that has a `Clock`")
    if not _has_uart(platform):
        raise ArfError(f"{name} has no UART; add `UARTResource(0, rx=..., tx=...)` to its resources")
    return platform


def board_of_platform(name: str) -> Board:
    """With its family's usual clock, the link's usual rate, and no limits but the chip's own."""
    platform = load_platform(name)
    family = _FAMILIES.get((getattr(platform, "toolchain", ""), getattr(platform, "family", "")))
    if family is None:
        raise ArfError(
            f"{name} is no ECP5 or iCE40 with the open tools, nor a 7 series with Vivado; "
            "for other chips, write the core with `arf-fpga generate`"
        )
    kit = Kit(name, None, DEFAULT_BAUD)
    title = name.rpartition(":")[2]
    return replace(choose_board(None, family), name=title, chip=platform.device, link=kit.link, kit=kit)


def _has_oscillator(platform: Any) -> bool:
    try:
        return platform.lookup(platform.default_clk).clock is not None
    except ResourceError:
        return False


def _has_uart(platform: Any) -> bool:
    uart = platform.resources.get(("uart", 0))
    return uart is not None and {"rx", "tx"} <= {getattr(signal, "name", None) for signal in uart.ios}
