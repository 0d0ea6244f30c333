"""How much of its memory each tree has used."""

from amaranth import Module, Mux
from amaranth.lib.wiring import In, Out

from ..layouts import ASSESSED, Layouts
from ..parts.block import StatefulBlock
from ..parts.logic import elements, pack, select
from ..parts.pipeline import Pipeline
from ..parts.storage import READ_LATENCY, Table


class Growth(StatefulBlock):
    """Takes an op every clock. `ASSESSED` clocks later, `room` says where its leaf's children would go.

    A tree has one split under way at most, so that place is still free when the split token takes it.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(layouts, op=In(layouts.op), room=Out(layouts.room))

    def build(self, m: Module, p: Pipeline) -> None:
        p.op = self.op
        growth = Table(self, m, p, "growth", p.op.tree)
        p.pairs_after = p.op.index[1:] + 1
        p.advance(READ_LATENCY)

        op, splits, pairs = p.op, growth.row.splits, elements(growth.row.pairs)
        # Levels hold a power of two of pairs, so a count's top bit means full.
        level_has_room = select(op.level, [*(~count[-1] for count in pairs), 0])
        room = {"any": level_has_room & ~splits.all(), "pair": select(op.level, pairs), "leaf": splits + 1}
        p.room = pack(self.layouts.room, room)
        p.advance()

        op, pairs = p.op, elements(growth.row.pairs)
        grown = [Mux(op.level == above + 1, p.pairs_after, count) for above, count in enumerate(pairs)]
        row = pack(growth.layout, {"splits": p.room.leaf, "pairs": grown})
        growth.write(op.branch | op.reset, Mux(op.reset, 0, row))
        p.advance_to(ASSESSED)

        m.d.comb += self.room.eq(p.room)
