"""Between the beats of memory and one pair of the core's streams."""

from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from arf_boards.alveo.bursts import RUN_BITS
from arf_boards.alveo.gearbox import Gearbox
from arf_boards.alveo.interface import BEAT_BITS, BEAT_BYTES, REGISTER_BITS, slot_bytes
from arf_hdl.gateware.parts.queue import outstanding
from arf_hdl.geometry import index_bits
from arf_hdl.wire import Widths


class Feeder(wiring.Component):
    """Cuts `count` items from `length` beats, and packs their replies into beats until it has `finished`.

    Each direction passes one register, moves an item or a beat each clock, whichever is narrower, and passes
    back-pressure on. It counts the replies that it is owed, so no buffer's contents make it wait for ever.
    Reset it before each `load`, since the rest of the last beat stays in it.
    """

    def __init__(self, formats: tuple[Widths, Widths], item: data.Layout, reply: data.Layout) -> None:
        self._item, self._reply = formats
        super().__init__(
            {
                "load": In(1),
                "count": In(REGISTER_BITS),
                "length": Out(RUN_BITS),
                "read": In(stream.Signature(BEAT_BITS)),
                "items": Out(stream.Signature(item)),
                "replies": In(stream.Signature(reply)),
                "to_write": Out(stream.Signature(BEAT_BITS)),
                "finished": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, items, replies = Module(), self.items, self.replies
        m.submodules.unpack = unpack = Gearbox(BEAT_BITS, 8 * slot_bytes(self._item))
        m.submodules.pack = pack = Gearbox(8 * slot_bytes(self._reply), BEAT_BITS)
        wiring.connect(m, wiring.flipped(self.read), unpack.input)
        wiring.connect(m, pack.output, wiring.flipped(self.to_write))

        left, more, given = Signal.like(self.count), Signal(), items.valid & items.ready
        with m.If(self.load):
            m.d.sync += [left.eq(self.count), more.eq(self.count.any())]
        with m.Elif(given):
            m.d.sync += [left.eq(left - 1), more.eq(left != 1)]
        asked = given & items.payload.predict if "predict" in self._item else given
        owed = outstanding(m, "owed", 2**REGISTER_BITS - 1, asked, replies.valid & replies.ready)

        m.d.sync += self.length.eq(
            (self.count * slot_bytes(self._item) + BEAT_BYTES - 1) >> index_bits(BEAT_BYTES)
        )
        m.d.comb += [
            _fields(items.payload, self._item).eq(unpack.output.payload),
            items.valid.eq(unpack.output.valid & more),
            unpack.output.ready.eq(items.ready & more),
            pack.input.payload.eq(_fields(replies.payload, self._reply)),
            pack.input.valid.eq(replies.valid),
            replies.ready.eq(pack.input.ready),
            pack.pad.eq(~more & ~owed.any()),
            self.finished.eq(pack.pad & pack.empty),
        ]
        return m


def _fields(payload: data.View, widths: Widths) -> Value:
    return Cat(payload[name] for name, bits in widths.items() if bits)
