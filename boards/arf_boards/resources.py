"""Amounts of an FPGA's resources."""

from typing import NamedTuple


class Resources(NamedTuple):
    """`lut` includes the LUTs that carry chains, shift registers and distributed RAM take up.

    `bram` counts the family's own blocks: 18 kbit on ECP5, 4 kbit on iCE40 and 36 kbit on AMD's devices.
    """

    lut: float = 0
    ff: float = 0
    bram: float = 0
    uram: float = 0
    dsp: float = 0

    def times(self, factor: float) -> "Resources":
        return Resources(*(amount * factor for amount in self))


def total(*parts: Resources) -> Resources:
    return Resources(*map(sum, zip(*parts, strict=True)))


TITLES = {"lut": "LUTs", "ff": "flip-flops", "bram": "block RAMs", "uram": "URAMs", "dsp": "DSPs"}


def excess(used: Resources, limits: Resources) -> list[str]:
    """The resources that are over their limit, the furthest first."""
    over = {name: amount / (limit or 1e-9) for name, amount, limit in zip(TITLES, used, limits, strict=True)}
    return sorted((name for name in over if over[name] > 1), key=lambda name: -over[name])
