"""From the host's frames to the request stream."""

from typing import Any

from amaranth import Cat, Module, ResetInserter, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from arf_boards.link.framing import SYMBOL
from arf_boards.link.protocol import ARGUMENT_BITS, CRC_BYTES, HEADER, NO_SESSION, Kind
from arf_boards.link.ring import Ring
from arf_hdl.geometry import index_bits

# What the receiver tells the sender. `report`, `open` and `resend` last one clock.
CONTROL = wiring.Signature(
    {
        "report": Out(1),
        "open": Out(1),
        "resend": Out(1),
        "argument": Out(ARGUMENT_BITS),
        "received": Out(ARGUMENT_BITS),  # bytes of the request stream
        "session": Out(ARGUMENT_BITS),
    }
)


class Receiver(wiring.Component):
    """Gives each byte of the request stream once, in order, and only after its frame has proved intact.

    A payload is written behind the stream's end as it comes, and the end moves over it if the frame is the
    one that was due. Any other frame, or one that finds no room, leaves no trace. `damaged` says that a frame
    of this session failed its CRC.

    `symbols` are never held back. `requests` gives a byte in three clocks at most, and waits for `ready`.
    """

    def __init__(self, buffer_bytes: int) -> None:
        self._buffer_bytes = buffer_bytes
        super().__init__(
            {
                "symbols": In(stream.Signature(SYMBOL, always_ready=True)),
                "intact": In(1),
                "requests": Out(stream.Signature(8)),
                "control": Out(CONTROL),
                "opened": Out(1),
                "damaged": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, control, symbol = Module(), self.control, self.symbols.payload
        ring = Ring(self._buffer_bytes, index_bits(self._buffer_bytes) + 1)
        m.submodules.ring = ResetInserter(control.open)(ring)
        wiring.connect(m, ring.bytes, wiring.flipped(self.requests))

        seen = Signal(HEADER.size + CRC_BYTES)  # bit n: the frame has more than n bytes
        in_payload = seen[HEADER.size - 1]
        kind, cursor = Signal(8), Signal(ARGUMENT_BITS)
        full, overflowed, due, accepted = Signal(), Signal(), Signal(), Signal()
        m.d.sync += [
            full.eq(cursor[: len(ring.position)] == ring.position ^ ring.size),
            due.eq(control.argument == control.received),
            self.opened.eq(control.session != NO_SESSION),
            Cat(accepted, ring.write, control.report, control.open, control.resend).eq(0),
        ]
        m.d.comb += [
            ring.write_offset.eq(cursor),
            ring.write_byte.eq(symbol.byte),
            ring.end.eq(control.received),
        ]

        is_kind = {k: Signal(name=f"is_{k.name.lower()}") for k in Kind if k < Kind.REPLIES}
        m.d.sync += [flag.eq(kind == k) for k, flag in is_kind.items()]
        with m.If(self.symbols.valid & symbol.end):
            m.d.sync += [seen.eq(0), overflowed.eq(0)]
            with m.If(self.intact & seen[-1]):
                m.d.sync += [
                    accepted.eq(is_kind[Kind.REQUESTS] & self.opened & due & ~overflowed),
                    control.open.eq(is_kind[Kind.OPEN]),
                    control.resend.eq(is_kind[Kind.RESEND] & self.opened),
                    control.report.eq(is_kind[Kind.IDENTIFY] | is_kind[Kind.OPEN] | is_kind[Kind.RESEND]),
                ]
            with m.Elif(seen[0]):
                m.d.sync += self.damaged.eq(1)
        with m.Elif(self.symbols.valid):
            m.d.sync += seen.eq(Cat(1, seen))
            with m.If(~in_payload):
                header = Cat(kind, control.argument)
                m.d.sync += header.eq(Cat(header[8:], symbol.byte))
            with m.Elif(full):
                m.d.sync += overflowed.eq(1)
            with m.Else():
                m.d.sync += ring.write.eq(1)

        with m.If(~in_payload):
            m.d.sync += cursor.eq(control.received)
        with m.Elif(ring.write):
            m.d.sync += cursor.eq(cursor + 1)
        with m.If(control.open):
            m.d.sync += [control.received.eq(0), control.session.eq(control.argument), self.damaged.eq(0)]
        with m.Elif(accepted):
            m.d.sync += control.received.eq(cursor - CRC_BYTES)
        return m
