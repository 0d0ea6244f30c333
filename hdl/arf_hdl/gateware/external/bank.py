"""One AXI4 master, which moves whole rows."""

from amaranth import Cat, Const, Module, Mux, ResetSignal, Signal, Value
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.axi.axi4 import full_width_bursts
from arf_hdl.gateware.block import Block
from arf_hdl.gateware.external.interface import BANK
from arf_hdl.gateware.layouts import Layouts, struct
from arf_hdl.gateware.parts.logic import select
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import queue
from arf_hdl.geometry import index_bits
from arf_hdl.state.banks import BEAT_BITS, BEAT_BYTES, PAGE_BYTES, WINDOW


def place_of(address: Value, banks: int) -> tuple[Value, Value]:
    """A row's bank, and its place there. Every bit bears on the bank, or a common class would crowd one."""
    bits = index_bits(banks)
    return Cat(address[bit::bits].xor() for bit in range(bits)), address[bits:]


class Bank(Block):
    """Each `read` gives one of `rows`, and each `write` one pulse of `confirmed`, both in order.

    Its queues hold `WINDOW` rows, so it stalls neither its user nor the memory. The core's reset comes a
    clock after the memory's, so it masks each `valid` at once, or the memory would take a stale beat.
    """

    def __init__(self, layouts: Layouts) -> None:
        place = range(layouts.banks.bank_rows)
        super().__init__(
            layouts,
            port=Out(BANK),
            read=In(1),
            read_place=In(place),
            rows=Out(stream.Signature(layouts.counters)),
            write=In(1),
            write_place=In(place),
            write_row=In(layouts.counters),
            confirmed=Out(1),
            failed=Out(1),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        r, b = self.port.axi.r, self.port.axi.b
        self._announce(m, "reads", self.port.axi.ar, self.read, self.read_place)
        self._announce(m, "writes", self.port.axi.aw, self.write, self.write_place)
        self._gather(m)
        self._send(m)
        m.d.comb += [r.ready.eq(1), b.ready.eq(1)]
        m.d.sync += [self.confirmed.eq(b.valid), self.failed.eq(r.valid & r.resp[1] | b.valid & b.resp[1])]

    def _announce(self, m: Module, name: str, channel: data.View, push: Value, place: Value) -> None:
        banks = self.layouts.banks
        waiting = queue(m, name, WINDOW, push, struct(place=max(len(place), 1))(place | Const(0, 1)))
        base, offered = self.port.base & -PAGE_BYTES, Signal(name=f"{name}_offered")
        m.d.comb += [
            *full_width_bursts(channel, BEAT_BYTES),
            channel.len.eq(banks.beats - 1),
            channel.valid.eq(offered & ~ResetSignal()),
            waiting.ready.eq(channel.ready | ~offered),
        ]
        with m.If(waiting.ready):
            m.d.sync += offered.eq(waiting.valid)
            with m.If(waiting.valid):
                m.d.sync += channel.addr.eq(base + waiting.payload.place.shift_left(index_bits(banks.stride)))

    def _gather(self, m: Module) -> None:
        r, counters = self.port.axi.r, self.layouts.counters
        beats, complete = Signal(self.layouts.banks.beats * BEAT_BITS, reset_less=True), Signal()
        m.d.sync += complete.eq(r.valid & r.last)
        with m.If(r.valid):
            m.d.sync += beats.eq(Cat(beats[BEAT_BITS:], r.data))
        arrived = queue(m, "arrived", WINDOW, complete, counters(beats[: counters.size]))
        m.d.comb += [
            self.rows.valid.eq(arrived.valid),
            self.rows.payload.eq(arrived.payload),
            arrived.ready.eq(self.rows.ready),
        ]

    def _send(self, m: Module) -> None:
        w, beats = self.port.axi.w, self.layouts.banks.beats
        unsent, beat = queue(m, "unsent", WINDOW, self.write, self.write_row), Signal(range(beats))
        row = unsent.payload.as_value()
        parts = [row[start : start + BEAT_BITS] for start in range(0, len(row), BEAT_BITS)]
        m.d.comb += [
            w.valid.eq(unsent.valid & ~ResetSignal()),
            w.data.eq(Mux(unsent.valid, select(beat, parts), 0)),  # an empty queue shows anything
            w.strb.eq(-1),
            w.last.eq(beat == beats - 1),
            unsent.ready.eq(w.ready & w.last),
        ]
        with m.If(w.valid & w.ready):
            m.d.sync += beat.eq(Mux(w.last, 0, beat + 1))
