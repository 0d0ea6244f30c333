"""How much of its memory each tree has used."""

from amaranth import Module, Mux
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import ASSESSED, Layouts
from arf_hdl.gateware.parts.logic import elements, one_hot, pack, select
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.storage import Table
from arf_hdl.timing import READ_LATENCY


class Growth(StatefulBlock):
    """Takes an op every clock. `ASSESSED` clocks later, `room` says where its leaf's children would go.

    A tree has one split under way at most, so that place is still free when the split token takes it.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(layouts, op=In(layouts.op), room=Out(layouts.room))

    def build(self, m: Module, p: Pipeline) -> None:
        p.op = self.op
        growth = Table(self, m, p, "growth", p.op.tree)
        p.pairs_after = p.op.node.pair + 1
        p.advance()
        p.levels = one_hot(p.op.level, self.geometry.depth)
        p.advance(READ_LATENCY - 1)

        op, splits, pairs = p.op, growth.row.splits, elements(growth.row.pairs)
        # Levels hold a power of two of pairs, so a count's top bit means full.
        level_has_room = select(op.level, [*(~count[-1] for count in pairs), 0])
        room = {"any": level_has_room & ~splits.all(), "pair": select(op.level, pairs), "leaf": splits + 1}
        p.room = pack(self.layouts.room, room)
        grown = [Mux(here, p.pairs_after, count) for here, count in zip(p.levels, pairs, strict=True)]
        row = pack(growth.layout, {"splits": p.room.leaf, "pairs": grown})
        growth.write(op.branch | op.reset, Mux(op.reset, 0, row))
        p.advance_to(ASSESSED)

        m.d.comb += self.room.eq(p.room)
