"""A UART with 8 data bits, no parity and one stop bit, at any ratio of clock to baud rate."""

from itertools import count
from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from arf_boards.link.protocol import BITS_PER_BYTE
from arf_hdl.errors import ArfError

MIN_CLOCKS_PER_BIT = 4
_RATE_ERROR = 0.002


class BitRate:
    """Adding `step` to a phase of `bits` bits in each clock carries once for each bit on the line."""

    def __init__(self, clock_hz: int, baud: int) -> None:
        if not 0 < baud * MIN_CLOCKS_PER_BIT <= clock_hz:
            raise ArfError(
                f"a clock of {clock_hz / 1e6:g} MHz cannot serve {baud:,} baud; "
                f"choose a rate from 1 to {clock_hz // MIN_CLOCKS_PER_BIT:,}, or a faster clock"
            )
        for bits in count(2):
            exact = baud * 2**bits / clock_hz
            if abs(round(exact) - exact) <= _RATE_ERROR * exact:
                break
        self.bits, self.step = bits, round(exact)

    def ticks(self, m: Module, running: Value, start: int) -> Signal:
        """High for one clock in each bit. The phase rests at `start` unless `running`."""
        phase, tick = Signal(self.bits, init=start), Signal()
        with m.If(running):
            m.d.sync += Cat(phase, tick).eq(phase + self.step)
        with m.Else():
            m.d.sync += [phase.eq(start), tick.eq(0)]
        return tick


class UartReceiver(wiring.Component):
    """`valid` is high for one clock in the middle of each stop bit. The line cannot be held back.

    A byte without its stop bit is passed on like any other, for the frame's CRC to refuse.
    """

    def __init__(self, rate: BitRate) -> None:
        self._rate = rate
        super().__init__(
            {"rx": In(1, init=1), "received": Out(stream.Signature(8, always_ready=True)), "active": Out(1)}
        )

    def elaborate(self, platform: Any) -> Module:
        m, rate = Module(), self._rate
        line, started = Signal(init=1), Signal()
        m.submodules.synchroniser = FFSynchronizer(self.rx, line, init=1)
        # Half a bit, less the clock that the tick's register takes.
        tick = rate.ticks(m, self.active | ~line, start=2 ** (rate.bits - 1) + rate.step)
        # The start bit travels down the register, and marks the byte as whole when it reaches the end.
        bits = Signal(9)
        m.d.sync += self.received.valid.eq(0)
        m.d.comb += self.received.payload.eq(bits[1:])
        with m.If(~self.active):
            m.d.sync += [self.active.eq(~line), started.eq(0), bits.eq(-1)]
        with m.Elif(tick):
            with m.If(~bits[0]):
                m.d.sync += [self.received.valid.eq(1), self.active.eq(0)]
            with m.Else():
                m.d.sync += [bits.eq(Cat(bits[1:], line)), started.eq(1)]
                with m.If(~started & line):  # a glitch
                    m.d.sync += self.active.eq(0)
        return m


class UartTransmitter(wiring.Component):
    """Takes the next byte during the last one's stop bit, so that they follow without a gap."""

    def __init__(self, rate: BitRate) -> None:
        self._rate = rate
        super().__init__({"to_send": In(stream.Signature(8)), "tx": Out(1, init=1), "active": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        tick = self._rate.ticks(m, Value.cast(1), start=0)
        bits, left = Signal(9), Signal(range(BITS_PER_BYTE))
        loaded = Signal()
        m.d.comb += self.to_send.ready.eq(~loaded)
        with m.If(tick):
            m.d.sync += self.active.eq(loaded)
        with m.If(~loaded):
            m.d.sync += [
                loaded.eq(self.to_send.valid),
                bits.eq(Cat(0, self.to_send.payload)),
                left.eq(BITS_PER_BYTE - 1),
            ]
        with m.Elif(tick):
            m.d.sync += [Cat(self.tx, bits).eq(Cat(bits, 1)), left.eq(left - 1), loaded.eq(left != 0)]
        return m
