"""Reads a frozen slot's counters from a store that answers late."""

from amaranth import Module, Mux, Signal

from arf_hdl.gateware.parts.logic import replace
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import outstanding, queue, quiet_for
from arf_hdl.gateware.split_engine.fetch import Fetch
from arf_hdl.state.banks import FETCH_AHEAD


class FetchAhead(Fetch):
    """Asks for the rows of several evaluations before the first has arrived, and deals them in order.

    It stops asking while `FETCH_AHEAD` reads are not yet dealt.
    """

    def build(self, m: Module, p: Pipeline) -> None:
        counters, asked, dealing = self.counters, Signal(self.layouts.beat), Signal()
        self._read_classes(m, asked, outstanding(m, "ahead", FETCH_AHEAD, asked.valid, dealing) < FETCH_AHEAD)
        beats = queue(m, "beats", FETCH_AHEAD, asked.valid, asked)
        rows = queue(m, "rows", FETCH_AHEAD, counters.arrived, counters.row)

        final = beats.payload.final
        dealt = quiet_for(m, "dealing", max(self.layouts.split_passes - 1, 1), dealing)
        m.d.comb += [
            counters.read.eq(asked.valid & ~asked.final),
            dealing.eq(beats.valid & dealt & (final | rows.valid)),
            beats.ready.eq(dealing),
            rows.ready.eq(dealing & ~final),
        ]
        p.read = replace(beats.payload, valid=dealing)
        p.row = self.layouts.counters(Mux(rows.ready, rows.payload, 0))
        p.advance()
        self._deal(m, p.read, p.row)
