"""From the reply stream to the board's frames."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from arf_boards.link.framing import SYMBOL
from arf_boards.link.protocol import ARGUMENT_BITS, FRAME_PAYLOAD, HEADER, Identity, Kind
from arf_boards.link.receiver import CONTROL
from arf_boards.link.ring import Ring
from arf_hdl.gateware.parts.logic import select
from arf_hdl.geometry import index_bits


def _bytes(value: Value) -> list[Value]:
    return [value[start : start + 8] for start in range(0, len(value), 8)]


class Sender(wiring.Component):
    """Sends replies as soon as there are any, and a status after a reset and whenever one is asked for.

    The latest `buffer_bytes` of the replies can be sent again. They need no acknowledgement, since the host
    never asks for more than that beyond what it has. So `replies` are never held back, while `symbols` go at
    the framer's pace.
    """

    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        super().__init__(
            {
                "replies": In(stream.Signature(8, always_ready=True)),
                "control": In(CONTROL),
                "symbols": Out(stream.Signature(SYMBOL)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, control, symbols = Module(), self.control, self.symbols
        ring = self._keep_replies(m)

        status_due, reporting, full = Signal(init=1), Signal(), Signal()
        kind = Mux(reporting, Const(Kind.STATUS, 8), Const(Kind.REPLIES, 8))
        # A frame of replies stops after the header, and a status goes on to the end.
        fixed = _bytes(Cat(kind, ring.position, control.received, control.session))
        fixed += [Const(byte, 8) for byte in self._identity.pack()]
        index, byte, last = Signal(range(len(fixed))), Signal(8), Signal()
        m.d.sync += [
            byte.eq(select(index, fixed)),
            last.eq(index == Mux(reporting, len(fixed) - 1, HEADER.size - 1)),
        ]
        with m.FSM():
            with m.State("idle"):
                m.d.sync += [index.eq(0), reporting.eq(status_due), full.eq(status_due), status_due.eq(0)]
                with m.If(status_due | ring.bytes.valid):
                    m.next = "look up"
            with m.State("look up"):
                m.next = "header"
            with m.State("header"):
                m.d.comb += [symbols.valid.eq(1), symbols.payload.byte.eq(byte)]
                with m.If(symbols.ready):
                    m.d.sync += index.eq(index + 1)
                    m.next = "look up"
                    with m.If(last):
                        m.next = "payload"
            with m.State("payload"):
                # A due status ends the frame, because the position may have jumped.
                end = full | status_due | ~ring.bytes.valid
                m.d.comb += [
                    symbols.valid.eq(1),
                    symbols.payload.eq(Cat(ring.bytes.payload, end)),
                    ring.bytes.ready.eq(symbols.ready & ~full & ~status_due),
                ]
                with m.If(symbols.ready):
                    m.d.sync += full.eq(ring.position[: index_bits(FRAME_PAYLOAD)].all())
                    with m.If(end):
                        m.next = "idle"
        with m.If(control.report):
            m.d.sync += status_due.eq(1)
        return m

    def _keep_replies(self, m: Module) -> Ring:
        control, written = self.control, Signal(ARGUMENT_BITS)
        ring = Ring(self._identity.buffer_bytes, ARGUMENT_BITS)
        m.submodules.ring = ResetInserter(control.open)(ring)
        m.d.comb += [
            ring.write.eq(self.replies.valid),
            ring.write_offset.eq(written),
            ring.write_byte.eq(self.replies.payload),
            ring.end.eq(written),
            ring.seek.eq(control.resend),
            ring.target.eq(control.argument),
        ]
        with m.If(control.open):
            m.d.sync += written.eq(0)
        with m.Elif(self.replies.valid):
            m.d.sync += written.eq(written + 1)
        return ring
