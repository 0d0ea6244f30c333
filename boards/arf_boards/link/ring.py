"""The latest bytes of a stream, in one memory."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.parts.memory import ram


class Ring(wiring.Component):
    """Gives the bytes from `position` up to `end`, one in three clocks. `seek` moves it to `target`.

    Offsets have `offset_bits`, and wrap. A write is never held back, so keeping off the bytes that are still
    needed is up to the writer.
    """

    def __init__(self, size: int, offset_bits: int) -> None:
        if size.bit_count() != 1 or size >= 2**offset_bits:
            raise ValueError(f"size must be a power of two below 2**{offset_bits}, not {size}")
        self.size = size
        super().__init__(
            {
                "write": In(1),
                "write_offset": In(offset_bits),
                "write_byte": In(8),
                "end": In(offset_bits),
                "seek": In(1),
                "target": In(offset_bits),
                "position": Out(offset_bits),
                "bytes": Out(stream.Signature(8)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, output = Module(), self.bytes
        read, write = ram(m, "memory", 8, self.size)
        m.d.comb += [
            write.en.eq(self.write),
            write.addr.eq(self.write_offset),
            write.data.eq(self.write_byte),
            read.addr.eq(self.position),
        ]
        taken, stored = output.valid & output.ready, Signal()
        m.d.sync += [
            stored.eq(self.position != self.end),
            output.valid.eq(stored),
            output.payload.eq(read.data),
        ]
        with m.If(self.seek):
            m.d.sync += self.position.eq(self.target)
        with m.Elif(taken):
            m.d.sync += self.position.eq(self.position + 1)
        with m.If(self.seek | taken):
            m.d.sync += [stored.eq(0), output.valid.eq(0)]
        return m
