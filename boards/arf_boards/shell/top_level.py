# amaranth: UnusedElaboratable=no
"""What lies between a board's pins and the forest: the clock, the reset and the LEDs."""

from functools import reduce
from typing import Any

from amaranth import Cat, ClockDomain, ClockSignal, Elaboratable, Instance, Module, ResetSignal, Signal, Value
from amaranth.lib import io, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from arf_boards.boards import Kit
from arf_boards.link import SERIAL_TOP, STATUS
from arf_boards.shell.pll import Pll


class ResetHold(wiring.Component):
    """`reset` is high from power-up, and until the asynchronous `cause` has been low for `2**bits` clocks.

    That outlasts a button's bounces, and the microseconds for which an iCE40's RAM reads as zero.
    """

    def __init__(self, bits: int = 18) -> None:
        self._bits = bits
        super().__init__({"cause": In(1), "reset": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m, cause = Module(), Signal()
        m.submodules.synchronizer = FFSynchronizer(self.cause, cause)
        calm, held = Signal(self._bits + 1, reset_less=True), Signal(init=1, reset_less=True)
        with m.If(cause):
            m.d.sync += calm.eq(0)
        with m.Elif(~calm[-1]):
            m.d.sync += calm.eq(calm + 1)
        m.d.sync += held.eq(~calm[-1])
        m.d.comb += self.reset.eq(held)
        return m


class StatusLights(wiring.Component):
    """`lights` are a heartbeat of `2**bits` clocks, an open session, traffic, and a damaged frame."""

    def __init__(self, bits: int) -> None:
        self._bits = bits
        super().__init__({"status": In(STATUS), "lights": Out(4)})

    def elaborate(self, platform: Any) -> Module:
        m, status = Module(), self.status
        beat, tick = Signal(self._bits), Signal()
        m.d.sync += [beat.eq(beat + 1), tick.eq(beat[:-4].all())]
        # One frame is too short to see, so it lights the next sixteenth of a beat.
        seen, traffic = Signal(), Signal()
        m.d.sync += seen.eq(status.receiving | status.sending | seen & ~tick)
        with m.If(tick):
            m.d.sync += traffic.eq(seen)
        m.d.sync += self.lights.eq(Cat(beat[-1], status.ready, traffic, status.error))
        return m


class Shell(Elaboratable):
    """A board's top level. The module `SERIAL_TOP` must be among the platform's files.

    It is Verilog, since Amaranth would repeat the lanes and write out each memory's zeros.
    """

    def __init__(self, kit: Kit, pll: Pll) -> None:
        self._kit, self._pll = kit, pll

    def elaborate(self, platform: Any) -> Module:
        m, kit = Module(), self._kit
        m.domains.sync = sync = ClockDomain()
        locked = Signal()
        self._pll.add_to(m, platform.request(platform.default_clk, dir="-"), sync.clk, locked)

        button = kit.reset_button or platform.default_rst
        pressed = _input(m, "button", platform.request(button, dir="-")) if button else 0
        m.submodules.reset_hold = hold = ResetHold()
        m.d.comb += [hold.cause.eq(~locked | pressed), sync.rst.eq(hold.reset)]

        about_a_second = round(self._pll.clock_mhz * 1e6).bit_length() - 1
        m.submodules.lights = lights = StatusLights(about_a_second)
        for number, (port, light) in enumerate(
            zip(_leds(platform, len(lights.lights)), lights.lights, strict=False)
        ):
            m.d.comb += _output(m, f"led{number}", port).eq(light)

        uart = platform.request("uart", dir="-")
        m.submodules.serial = Instance(
            SERIAL_TOP,
            i_clk=ClockSignal(),
            i_rst=ResetSignal(),
            i_rx=_input(m, "rx", uart.rx),
            o_tx=_output(m, "tx", uart.tx),
            o_status=lights.status.as_value(),
        )

        for path, value in kit.tied_pins:
            resource, *signals = path.split(".")
            port = reduce(getattr, signals, platform.request(resource, dir="-"))
            m.d.comb += _output(m, f"tied_{resource}", port).eq(value)
        return m


def _leds(platform: Any, most: int) -> list[io.PortLike]:
    """The plain LEDs, and then the green of those with three colours."""
    found = [key for kind in ("led", "rgb_led") for key in platform.resources if key[0] == kind]
    ports = [platform.request(*key, dir="-") for key in found[:most]]
    return [getattr(port, "g", port) for port in ports]


def _input(m: Module, name: str, port: io.PortLike) -> Value:
    m.submodules[f"{name}_pin"] = buffer = io.Buffer("i", port)
    return buffer.i


def _output(m: Module, name: str, port: io.PortLike) -> Signal:
    m.submodules[f"{name}_pin"] = buffer = io.Buffer("o", port)
    return buffer.o
