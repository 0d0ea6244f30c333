"""Finds where the newest value of a row is."""

from amaranth import Module, Mux, Signal
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.layouts import Layouts, struct
from arf_hdl.gateware.parts.logic import pack
from arf_hdl.gateware.parts.memory import Rows
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.state.banks import WINDOW
from arf_hdl.timing import READ_LATENCY

ENTRY = struct(written=1, turn=range(WINDOW))
SOURCE = struct(memory=1, recent=1, turn=range(WINDOW))


class Directory(Block):
    """Takes an `address` every clock, and gives its `source` `LATENCY` clocks later.

    Writes take turns round a ring of `WINDOW` places. A row that is still in the ring is `recent`, and the
    memory may not have it yet. A row that was never written has no source, and counts as zeros: so a reset
    clears only the directory, after which it is `cleared`.
    """

    LATENCY = 2 * READ_LATENCY + 1

    def __init__(self, layouts: Layouts) -> None:
        address = range(layouts.banks.rows)
        super().__init__(layouts, address=In(address), write=In(1), source=Out(SOURCE), cleared=Out(1))

    def build(self, m: Module, p: Pipeline) -> None:
        rows = self.layouts.banks.rows
        m.submodules.entries = entries = Rows(ENTRY, rows, forwarded=1)
        m.submodules.ring = ring = Rows(struct(address=self.address.shape()), WINDOW)
        turn, clearing = Signal(range(WINDOW)), Signal(range(rows))
        m.d.sync += turn.eq(turn + self.write)
        with m.If(~self.cleared):
            m.d.sync += [clearing.eq(clearing + 1), self.cleared.eq(clearing == rows - 1)]

        p.address, p.write, p.turn = self.address, self.write, turn
        m.d.comb += entries.read_address.eq(p.address)
        p.advance()
        m.d.comb += [
            entries.write.eq(p.write | ~self.cleared),
            entries.write_address.eq(Mux(self.cleared, p.address, clearing)),
            entries.write_row.eq(pack(ENTRY, {"written": self.cleared, "turn": p.turn})),
        ]
        p.advance_to(READ_LATENCY)

        # An entry outlives its turn, so the ring says whether that place still belongs to this row.
        p.entry = entries.row
        m.d.comb += [
            ring.read_address.eq(p.entry.turn),
            ring.write.eq(p.write),
            ring.write_address.eq(p.turn),
            ring.write_row.eq(p.address),
        ]
        p.lapped = p.entry.turn == p.turn
        p.advance(READ_LATENCY)

        recent = p.entry.written & ~p.lapped & (ring.row.address == p.address)
        source = {"memory": p.entry.written & ~recent, "recent": recent, "turn": p.entry.turn}
        m.d.comb += self.source.eq(p.registered("source", pack(SOURCE, source)))
