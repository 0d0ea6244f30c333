"""ADWIN's window: rows of buckets that double in size, walked at one bucket a sample."""

from amaranth import Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from arf_hdl import constants as c
from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import ASSESSED, Layouts
from arf_hdl.gateware.parts.logic import elements, pack, replace, select, times
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.storage import Table
from arf_hdl.timing import READ_LATENCY


class Window(StatefulBlock):
    """Takes an op every clock with its place in the block, `phase`, and `erred` `ASSESSED` clocks later.

    `LATENCY` clocks after the op, `cut` has the sums on both sides of the bucket that was reached, newest
    first, and `step` says what to do with them.
    """

    LATENCY = ASSESSED + 2

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            op=In(layouts.op),
            phase=In(layouts.stamp),
            erred=In(1),
            cut=Out(layouts.cut),
            step=Out(layouts.step),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        layouts = self.layouts
        p.active, p.forget = self.op.learn & self.op.voting, self.op.forget
        p.member, p.phase = layouts.member_of(self.op.tree), self.phase
        p.advance()

        p.age, p.row = p.phase[0], p.phase[1:]
        p.opening, p.judge = p.phase == 0, p.active & (p.phase == c.VERDICT_STEP)
        p.walking = p.active & (p.phase <= c.LAST_STEP)
        p.closing = p.phase == c.LAST_STEP
        p.ring_address = times(p.member, c.WINDOW_ROWS) + p.row
        p.advance_to(ASSESSED - READ_LATENCY)

        windows = Table(self, m, p, "windows", p.member)
        rings = Table(self, m, p, "rings", p.ring_address)
        p.advance(READ_LATENCY)

        p.erred = self.erred
        p.window, p.ring = self._insert_carry(m, p, self._close_block(m, p, windows.row), rings.row)
        p.advance()

        window, ring = p.window, p.ring
        tested = p.walking & (p.age < ring.filled)
        bucket = select(~ring.head ^ p.age, elements(ring.buckets))
        window = replace(
            window,
            block_errors=window.block_errors + p.erred,
            recent_blocks=window.recent_blocks + (tested << p.row),
            recent_errors=window.recent_errors + Mux(tested, bucket, 0),
        )
        overflow = p.closing & window.carrying  # out of the last row
        trimmed = replace(
            window,
            blocks=window.blocks - Mux(overflow, 2**c.WINDOW_ROWS, 0),
            errors=window.errors - Mux(overflow, window.carry, 0),
        )
        windows.write(p.active | p.forget, Mux(p.forget, replace(windows.row, primed=0), trimmed))
        rings.write(p.walking, ring)

        cut = pack(layouts.cut, {name: window[name] for name, _ in layouts.cut})
        step = {
            "member": p.member,
            "active": p.active,
            "tested": tested,
            "judge": p.judge,
            "current": window.primed & ~window.emptying,
        }
        m.d.comb += [
            self.cut.eq(p.registered("cut", cut)),
            self.step.eq(p.registered("step", pack(layouts.step, step))),
        ]

    def _close_block(self, m: Module, p: Pipeline, old: data.View) -> data.View:
        """The finished block enters the window. A window that was forgotten is emptied instead."""
        window = Signal.like(old, name="closed")
        with m.If(p.opening):
            m.d.comb += [
                window.primed.eq(1),
                window.emptying.eq(~old.primed),
                window.carrying.eq(old.primed),
                window.carry.eq(old.block_errors),
                window.blocks.eq(Mux(old.primed, old.blocks + 1, 0)),
                window.errors.eq(Mux(old.primed, old.errors + old.block_errors, 0)),
            ]
        with m.Else():
            m.d.comb += window.eq(old)
        return window

    def _insert_carry(
        self, m: Module, p: Pipeline, old: data.View, old_ring: data.View
    ) -> tuple[data.View, data.View]:
        """Virtual shifting: the head moves and the buckets stay. A full row merges into the next carry."""
        window, ring = Signal.like(old, name="inserted"), Signal.like(old_ring, name="inserted_ring")
        m.d.comb += [window.eq(old), ring.eq(old_ring)]
        with m.If(p.walking & (p.age == 0)):
            filled = Mux(old.emptying, 0, old_ring.filled)
            full = filled == c.ROW_BUCKETS
            m.d.comb += ring.filled.eq(filled)
            with m.If(old.carrying):
                for place, bucket in enumerate(elements(ring.buckets)):
                    with m.If(old_ring.head == place):
                        m.d.comb += bucket.eq(old.carry)
                m.d.comb += [
                    ring.head.eq(old_ring.head + 1),
                    ring.filled.eq(Mux(full, 1, filled + 1)),
                    window.carrying.eq(full),
                    window.carry.eq(old_ring.buckets[0] + old_ring.buckets[1]),
                ]
        return window, ring
