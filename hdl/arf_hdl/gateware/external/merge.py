"""Many streams into one."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out


class Merge(wiring.Component):
    """Takes from its two `sources` in turn, an item a clock. `holding` is high while it has one.

    Both `valid` and `ready` pass a register, so a tree of these can span dies.
    """

    def __init__(self, item: data.Layout) -> None:
        items = stream.Signature(item)
        super().__init__({"sources": In(items).array(2), "merged": Out(items), "holding": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m, (left, right), merged = Module(), self.sources, self.merged
        rights_turn, spare_valid = Signal(), Signal()
        spare, front = (
            Signal.like(merged.payload, name=name, reset_less=True) for name in ("spare", "front")
        )
        from_right = right.valid & (rights_turn | ~left.valid)
        arriving, item = left.valid | right.valid, Mux(from_right, right.payload, left.payload)
        m.d.comb += [
            left.ready.eq(~spare_valid & ~from_right),
            right.ready.eq(~spare_valid & from_right),
            merged.payload.eq(front),
            self.holding.eq(merged.valid),
        ]
        with m.If(~spare_valid):
            m.d.sync += [spare.eq(item), spare_valid.eq(arriving), rights_turn.eq(~from_right)]
        with m.If(merged.ready | ~merged.valid):
            m.d.sync += [
                front.eq(Mux(spare_valid, spare, item)),
                merged.valid.eq(spare_valid | arriving),
                spare_valid.eq(0),
            ]
        return m
