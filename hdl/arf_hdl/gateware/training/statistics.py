"""The slots' thresholds and counters."""

from amaranth import Cat, Module, Mux
from amaranth.lib.wiring import In, Out

from ..inference import passes
from ..layouts import Layouts
from ..parts.block import StatefulBlock
from ..parts.logic import add_elements, elements, pack, select, vector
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
        p.advance()

        for table, take in zip(tables, p.order.take, strict=True):
            table.write(take, p.values, address=p.order.slot)
        m.d.comb += spare.counters.free.eq(~p.order.count)
        address = Mux(p.order.count, p.order.counters, spare.counters.address)
        statistics = Table(self, m, p, "statistics", address)
        p.advance()

        tests = [(group, table.row.thresholds[group]) for group in range(g.groups) for table in tables]
        m.d.comb += spare.thresholds.row.eq(Cat(threshold for _, threshold in tests))
        passed = [
            passes(g, g.group_features[n], p.ordered[n], p.values[n], threshold) for n, threshold in tests
        ]
        weights = [Mux(test, p.order.weight, 0) for test in (*passed, 1)]
        p.weights = pack(vector([len(p.order.weight)] * len(weights)), weights)
        # A class that the slot has not seen counts from zero, so nothing ever needs clearing.
        statistics.blank(p.order.count & ~p.order.present)
        p.advance()

        order, counters = p.order, statistics.row.counters
        m.d.comb += spare.counters.row.eq(counters)
        counted = elements(add_elements(counters, p.weights))
        statistics.write(order.count, pack(counters.shape(), counted), address=order.counters)
