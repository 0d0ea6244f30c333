"""Counts what the lanes spend their clocks on."""

from amaranth import Module, Mux, Signal
from amaranth.lib.wiring import In

from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import add_elements, elements, select, vector
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.geometry import index_bits
from arf_hdl.state.counters import COUNTER_BITS, Activity


class CycleCounters(StatefulBlock):
    """Adds up each lane's `activity`, every clock. The state bus reads the sums; only a reset clears them.

    A lane cannot tell why it has no job. That counts only while the core is `full`: as back-pressure if
    results are `blocked`, and otherwise as imbalance.
    """

    def __init__(self, layouts: Layouts) -> None:
        lanes = layouts.geometry.lanes
        super().__init__(layouts, activity=In(layouts.activity).array(lanes), full=In(1), blocked=In(1))

    def build(self, m: Module, p: Pipeline) -> None:
        counters = [Signal(COUNTER_BITS, name=activity.name.lower()) for activity in Activity]
        self._answer(m, counters)

        p.full, p.blocked = self.full, self.blocked
        lanes = [p.registered("activity", vector([1] * len(Activity))(bits)) for bits in self.activity]
        p.advance()
        p.reduce("lanes", lanes, add_elements)
        counts = elements(p.lanes)
        waiting = counts[Activity.IMBALANCE]
        counts[Activity.IMBALANCE] = p.registered("behind", Mux(p.full & ~p.blocked, waiting, 0))
        counts[Activity.BACK_PRESSURE] = p.registered("blocked", Mux(p.full & p.blocked, waiting, 0))
        m.d.sync += [counter.eq(counter + count) for counter, count in zip(counters, counts, strict=True)]

    def _answer(self, m: Module, counters: list[Signal]) -> None:
        p = Pipeline()
        p.named = self.access.region == self.layouts.state.number("counters")
        p.row = self.access.row
        p.advance_to(self.ACCESS_LATENCY - 1)
        self.rows.append(
            p.registered("count", Mux(p.named, select(p.row[: index_bits(len(counters))], counters), 0))
        )
        p.add_to(m)
