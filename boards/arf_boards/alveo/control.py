"""The kernel's registers, as XRT drives them."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from arf_boards.alveo.interface import (
    CONTROL,
    CONTROL_ADDRESS_BITS,
    GLOBAL_ENABLE,
    INTERRUPT_ENABLE,
    INTERRUPT_STATUS,
    REGISTER_BITS,
    ControlBit,
    Register,
    argument_layout,
    arguments,
)
from arf_hdl.gateware.axi.lite import AxiLiteBridge, AxiLiteSignature, strobed


class Control(wiring.Component):
    """`ap_ctrl_hs`. Calls do not overlap, so `start` stays high until `finished`, which is ready and done.

    No access waits for the kernel. XRT writes the gaps between arguments too, so an address that names
    nothing is no error.
    """

    def __init__(self, banks: int) -> None:
        self._arguments = arguments(banks)
        super().__init__(
            {
                "axi": In(AxiLiteSignature(CONTROL_ADDRESS_BITS)),
                "arguments": Out(argument_layout(banks)),
                "start": Out(1),
                "finished": In(1),
                "interrupt": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.bridge = bridge = AxiLiteBridge(CONTROL_ADDRESS_BITS)
        wiring.connect(m, wiring.flipped(self.axi), bridge.axi)
        bus = bridge.registers

        global_enable, enable = Signal(), Signal(2)
        plain = {GLOBAL_ENABLE.offset: global_enable, INTERRUPT_ENABLE.offset: enable}
        for argument in self._arguments:
            for bit in range(0, argument.bits, REGISTER_BITS):
                plain[argument.offset + bit // 8] = self.arguments[argument.name][bit : bit + REGISTER_BITS]
        for offset, word in plain.items():
            with m.If(bus.valid & bus.write & (bus.address == offset)):
                m.d.sync += word.eq(strobed(bus, word))

        pending = Signal(2)
        toggled = pending ^ _ones_written(bus, INTERRUPT_STATUS)[:2]
        m.d.sync += [
            pending.eq(toggled | Mux(self.finished, enable, 0)),
            self.interrupt.eq(global_enable & pending.any()),
        ]

        words = plain | {CONTROL.offset: self._handshake(m, bus), INTERRUPT_STATUS.offset: pending}
        m.d.comb += bus.ready.eq(1)
        for offset, word in words.items():
            with m.If(bus.address == offset):
                m.d.comb += bus.read_data.eq(word)
        return m

    def _handshake(self, m: Module, bus: Any) -> Value:
        """The control register."""
        done, restart, word = Signal(), Signal(), Signal(8)
        accessed = bus.valid & (bus.address == CONTROL.offset)
        with m.If(accessed & ~bus.write):
            m.d.sync += done.eq(0)
        with m.If(self.finished):
            m.d.sync += [done.eq(1), self.start.eq(restart)]
        with m.If(accessed & bus.strobes[0]):
            m.d.sync += restart.eq(bus.write_data[ControlBit.AUTO_RESTART])
            with m.If(bus.write_data[ControlBit.START]):
                m.d.sync += self.start.eq(1)
        bits = {
            ControlBit.START: self.start,
            ControlBit.DONE: done,
            ControlBit.IDLE: ~self.start,
            ControlBit.READY: done,
            ControlBit.AUTO_RESTART: restart,
        }
        m.d.comb += Cat(word[place] for place in bits).eq(Cat(bits.values()))
        return word


def _ones_written(bus: Any, register: Register) -> Value:
    return Mux(bus.valid & bus.strobes[0] & (bus.address == register.offset), bus.write_data, 0)
