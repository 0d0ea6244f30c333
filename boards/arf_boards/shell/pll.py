# amaranth: UnusedElaboratable=no
"""Each family's PLL: its dividers for a clock, and its primitive."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import ClassVar, Self

from amaranth import Instance, Module, Signal
from amaranth.lib import io

from arf_hdl.errors import ArfError


@dataclass(frozen=True)
class Pll:
    """Divides the oscillator by `reference`, multiplies that up to the VCO, and divides by `output`."""

    oscillator_mhz: Fraction
    reference: int
    multiplier: int
    output: int

    DETECTOR_MHZ: ClassVar[tuple[float, float]]
    VCO_MHZ: ClassVar[tuple[float, float]]
    CLOCK_MHZ: ClassVar[tuple[float, float]]
    MULTIPLIERS: ClassVar[Sequence[int]]
    OUTPUTS: ClassVar[Sequence[int]]

    @property
    def detector_mhz(self) -> Fraction:
        return self.oscillator_mhz / self.reference

    @property
    def vco_mhz(self) -> Fraction:
        return self.detector_mhz * self.multiplier

    @property
    def clock_mhz(self) -> float:
        # In whole numbers, since fractions are slow, and `up_to` asks this of thousands.
        numerator, denominator = self.oscillator_mhz.as_integer_ratio()
        return numerator * self.multiplier / (denominator * self.reference * self.output)

    @classmethod
    def up_to(cls, clock_mhz: float, oscillator_hz: float) -> Self:
        """The fastest clock that is no faster than `clock_mhz`, rounded as it is printed."""
        oscillator = Fraction(round(oscillator_hz), 10**6)
        usable = list(cls._in_range(oscillator))
        if not usable:
            raise ArfError(f"the PLL cannot lock to {float(oscillator):g} MHz; choose another `default_clk`")
        slowest, fastest = min(pll.clock_mhz for pll in usable), max(pll.clock_mhz for pll in usable)
        if not round(slowest, 2) <= clock_mhz <= cls.CLOCK_MHZ[1]:
            raise ArfError(
                f"the PLL cannot make {clock_mhz:g} MHz; choose a clock from {slowest:.2f} to {fastest:.2f}"
            )
        nearest = max(pll.clock_mhz for pll in usable if pll.clock_mhz <= clock_mhz + 0.005)
        # A fast phase detector jitters least, and the middle of the VCO's range leaves it most room.
        return max(
            (pll for pll in usable if pll.clock_mhz == nearest),
            key=lambda pll: (pll.detector_mhz, -abs(pll.vco_mhz - sum(cls.VCO_MHZ) / 2)),
        )

    @classmethod
    def _in_range(cls, oscillator: Fraction) -> Iterator[Self]:
        """Each setting with which the phase detector, the VCO and the clock keep to their limits."""
        for reference, multiplier in product(range(1, 17), cls.MULTIPLIERS):
            detector = oscillator / reference
            if _within(detector, cls.DETECTOR_MHZ) and _within(detector * multiplier, cls.VCO_MHZ):
                plls = (cls(oscillator, reference, multiplier, output) for output in cls.OUTPUTS)
                yield from (pll for pll in plls if _within(pll.clock_mhz, cls.CLOCK_MHZ))

    def add_to(self, m: Module, oscillator: io.SingleEndedPort, clock: Signal, locked: Signal) -> None:
        raise NotImplementedError


class Ecp5Pll(Pll):
    """CLKOP feeds back and CLKOS is the clock, as with `ecppll --highres`, whose loop filter it has too.

    Feeding the clock itself back would take a phase detector slower than 10 MHz for most clocks.
    """

    DETECTOR_MHZ, VCO_MHZ, CLOCK_MHZ = (10, 400), (400, 800), (10, 400)
    MULTIPLIERS, OUTPUTS = range(1, 81), range(1, 81)

    def add_to(self, m: Module, oscillator: io.SingleEndedPort, clock: Signal, locked: Signal) -> None:
        feedback = Signal()
        m.submodules.pll = Instance(
            "EHXPLLL",
            a_ICP_CURRENT="12",
            a_LPF_RESISTOR="8",
            a_MFG_ENABLE_FILTEROPAMP="1",
            a_MFG_GMCREF_SEL="2",
            p_CLKI_DIV=self.reference,
            p_CLKFB_DIV=1,
            p_CLKOP_ENABLE="ENABLED",
            p_CLKOP_DIV=self.multiplier,
            p_CLKOP_CPHASE=self.multiplier - 1,
            p_CLKOP_FPHASE=0,
            p_CLKOS_ENABLE="ENABLED",
            p_CLKOS_DIV=self.output,
            p_CLKOS_CPHASE=self.output - 1,
            p_CLKOS_FPHASE=0,
            p_FEEDBK_PATH="CLKOP",
            i_CLKI=_buffered(m, oscillator),
            i_CLKFB=feedback,
            **{
                f"i_{port}": 0
                for port in ("RST", "STDBY", "PHASESEL0", "PHASESEL1", "PLLWAKESYNC", "ENCLKOP")
            },
            **{f"i_{port}": 1 for port in ("PHASEDIR", "PHASESTEP", "PHASELOADREG")},
            o_CLKOP=feedback,
            o_CLKOS=clock,
            o_LOCK=locked,
        )


class Ice40Pll(Pll):
    """Takes the oscillator from the PLL's own pad, where the iCEBreaker has it.

    Its divider may give no less than 16 MHz, so a slower clock comes from the output that halves that.
    """

    DETECTOR_MHZ, VCO_MHZ, CLOCK_MHZ = (10, 133), (533, 1066), (8, 275)
    _SLOWEST_DIVIDED_MHZ = 16
    _FILTER_STEPS_MHZ = (17, 26, 44, 66, 101)
    MULTIPLIERS, OUTPUTS = range(1, 129), (2, 4, 8, 16, 32, 64)

    def add_to(self, m: Module, oscillator: io.SingleEndedPort, clock: Signal, locked: Signal) -> None:
        halved = self.clock_mhz < self._SLOWEST_DIVIDED_MHZ
        m.submodules.pll = Instance(
            "SB_PLL40_PAD",
            **{"p_PLLOUT_SELECT": "GENCLK_HALF"} if halved else {},
            p_FEEDBACK_PATH="SIMPLE",
            p_DIVR=self.reference - 1,
            p_DIVF=self.multiplier - 1,
            p_DIVQ=self.output.bit_length() - 1 - halved,
            p_FILTER_RANGE=1 + sum(self.detector_mhz >= step for step in self._FILTER_STEPS_MHZ),
            i_PACKAGEPIN=oscillator.io,
            i_RESETB=1,
            i_BYPASS=0,
            o_PLLOUTGLOBAL=clock,
            o_LOCK=locked,
        )


class Series7Pll(Pll):
    """Within the limits of the slowest speed grade."""

    DETECTOR_MHZ, VCO_MHZ, CLOCK_MHZ = (19, 450), (800, 1600), (6.25, 400)
    MULTIPLIERS, OUTPUTS = range(2, 65), range(1, 129)

    def add_to(self, m: Module, oscillator: io.SingleEndedPort, clock: Signal, locked: Signal) -> None:
        feedback, unbuffered = Signal(), Signal()
        m.submodules.pll = Instance(
            "PLLE2_BASE",
            p_CLKIN1_PERIOD=round(float(1000 / self.oscillator_mhz), 3),
            p_DIVCLK_DIVIDE=self.reference,
            p_CLKFBOUT_MULT=self.multiplier,
            p_CLKOUT0_DIVIDE=self.output,
            i_CLKIN1=_buffered(m, oscillator),
            i_CLKFBIN=feedback,
            i_RST=0,
            i_PWRDWN=0,
            o_CLKFBOUT=feedback,
            o_CLKOUT0=unbuffered,
            o_LOCKED=locked,
        )
        m.submodules.clock_buffer = Instance("BUFG", i_I=unbuffered, o_O=clock)


PLLS: dict[str, type[Pll]] = {"ecp5": Ecp5Pll, "ice40": Ice40Pll, "xc7": Series7Pll}


def _within(value: Fraction | float, limits: tuple[float, float]) -> bool:
    return limits[0] <= value <= limits[1]


def _buffered(m: Module, port: io.SingleEndedPort) -> Signal:
    m.submodules.oscillator = buffer = io.Buffer("i", port)
    return buffer.i
