"""The slots' thresholds and counters."""

from amaranth import Cat, Module, Mux
from amaranth.lib.wiring import In, Out

from ..inference import passes
from ..layouts import Layouts
from ..parts.block import StatefulBlock
from ..parts.logic import elements, pack, select, vector
from ..parts.pipeline import Pipeline
from ..parts.storage import Table


class Statistics(StatefulBlock):
    """Carries out an `order` every clock, with one read-modify-write for any number of classes.

    The counters are written three clocks after the order.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            order=In(layouts.order),
            label=In(range(layouts.geometry.classes)),
            features=In(layouts.features),
            spare=Out(layouts.spare_ports),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        g, spare = self.geometry, self.spare
        p.order = self.order
        m.d.comb += spare.thresholds.free.eq(~p.order.count)
        address = Mux(p.order.count, p.order.slot, spare.thresholds.address)
        tables = [Table(self, m, p, f"thresholds{n}", address) for n in range(g.group_tests)]
        groups = list(zip(elements(p.order.choices), g.group_features, strict=True))
        values = [select(choice, [self.features.codes[f] for f in group]) for choice, group in groups]
        p.values = pack(vector(g.group_bits), values)
        p.ordered = Cat(select(choice, [g.ordered[f] for f in group]) for choice, group in groups)
        p.address = p.order.slot * g.classes + self.label
        p.advance()

        for table, take in zip(tables, p.order.take, strict=True):
            table.write(take, p.values, address=p.order.slot)
        m.d.comb += spare.counters.free.eq(~p.order.count)
        statistics = Table(self, m, p, "statistics", Mux(p.order.count, p.address, spare.counters.address))
        p.advance()

        tests = [(group, table.row.thresholds[group]) for group in range(g.groups) for table in tables]
        m.d.comb += spare.thresholds.row.eq(Cat(threshold for _, threshold in tests))
        p.passed = Cat(passes(p.ordered[group], p.values[group], threshold) for group, threshold in tests)
        p.advance()

        order, counters = p.order, statistics.row.counters
        m.d.comb += spare.counters.row.eq(counters)
        # A class that the slot has not seen counts from zero, so nothing ever needs clearing.
        counted = [
            Mux(order.present, counter, 0) + Mux(passed, order.weight, 0)
            for counter, passed in zip(elements(counters), Cat(p.passed, 1), strict=True)
        ]
        statistics.write(order.count, pack(counters.shape(), counted), address=p.address)
