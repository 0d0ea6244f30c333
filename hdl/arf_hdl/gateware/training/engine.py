"""The training engine's parts, joined."""

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import ASSESSED, Layouts
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.split_engine import SplitEngine
from arf_hdl.gateware.training.bagging import Bagging
from arf_hdl.gateware.training.growth import Growth
from arf_hdl.gateware.training.outbox import ExternalStatistics, outbox_ports
from arf_hdl.gateware.training.slots import Slots
from arf_hdl.gateware.training.statistics import Statistics


class TrainingEngine(StatefulBlock):
    """Takes an op every clock, and its `missed` `ASSESSED` clocks later.

    Within `LATENCY` clocks the op's statistics are written, and any trial that it began shows in
    `undecided`. The `decision` to split comes when the split engine gets to it.
    """

    LATENCY = Slots.LATENCY + 5

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            op=In(layouts.op),
            features=In(layouts.features),
            missed=In(1),
            first_member=In(layouts.forest_member),
            decision=Out(layouts.decision),
            undecided=Out(layouts.undecided),
            **outbox_ports(layouts),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        bagging = self.add(m, "bagging", Bagging(self.layouts))
        growth = self.add(m, "growth", Growth(self.layouts))
        slots = self.add(m, "slots", Slots(self.layouts))
        statistics = self.add(m, "statistics", self._statistics(m))
        split_engine = self.add(m, "split_engine", SplitEngine(self.layouts))

        p.op = self.op
        m.d.comb += [part.op.eq(p.op) for part in (bagging, growth, slots)]
        m.d.comb += bagging.first_member.eq(self.first_member)
        p.hold("now", self.features.now, ASSESSED, self.timing.revisit)
        p.hold("features", self.features, Slots.LATENCY, self.timing.revisit)
        p.advance_to(ASSESSED)

        m.d.comb += [
            slots.now.eq(p.now),
            slots.missed.eq(self.missed),
            slots.draw.eq(bagging.draw),
            slots.room.eq(growth.room),
        ]
        p.advance_to(Slots.LATENCY)

        wiring.connect(m, statistics.spare, split_engine.statistics)
        m.d.comb += [
            statistics.order.eq(slots.order),
            statistics.features.eq(p.features),
            split_engine.trial.eq(slots.trial),
            self.decision.eq(split_engine.decision),
            self.undecided.eq(split_engine.undecided),
        ]

    def _statistics(self, m: Module) -> Statistics:
        if not self.layouts.external:
            return Statistics(self.layouts)
        statistics = ExternalStatistics(self.layouts)
        wiring.connect(m, statistics.store, wiring.flipped(self.store))
        m.d.comb += [self.room.eq(statistics.room), self.empty.eq(statistics.empty)]
        return statistics
