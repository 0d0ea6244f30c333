"""The slots' thresholds and counters."""

from collections.abc import Iterable

from amaranth import Cat, Module, Mux, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.inference import passes
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import add_elements, codes_of, elements, pack, select, vector
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.storage import Table


def weigh(passed: Iterable[Value], weight: Value) -> data.View:
    """What a sample adds to each test's counter, and to the total."""
    weights = [Mux(test, weight, 0) for test in (*passed, 1)]
    return pack(vector([len(weight)] * len(weights)), weights)


class Statistics(StatefulBlock):
    """Carries out an `order` every clock, with one read-modify-write for any number of classes.

    The counters are written three clocks after the order.
    """

    def __init__(self, layouts: Layouts, **ports: wiring.Member) -> None:
        super().__init__(
            layouts,
            order=In(layouts.order),
            features=In(layouts.features),
            spare=Out(layouts.spare_ports),
            **ports,
        )

    def build(self, m: Module, p: Pipeline) -> None:
        g, spare = self.geometry, self.spare
        p.order = self.order
        m.d.comb += spare.thresholds.free.eq(~p.order.count)
        address = Mux(p.order.count, p.order.slot, spare.thresholds.address)
        tables = [Table(self, m, p, f"thresholds{n}", address) for n in range(g.group_tests)]
        groups = list(zip(elements(p.order.choices), g.group_features, strict=True))
        codes = codes_of(self.features)
        values = [select(choice, [codes[f] for f in group]) for choice, group in groups]
        p.values = pack(vector(g.group_bits), values)
        p.ordered = Cat(select(choice, [g.ordered[f] for f in group]) for choice, group in groups)
        p.advance()

        for table, take in zip(tables, p.order.take, strict=True):
            table.write(take, p.values, address=p.order.slot)
        m.d.comb += spare.counters.free.eq(~p.order.count)
        self._address(m, p, Mux(p.order.count, p.order.counters, spare.counters.address))
        p.advance()

        tests = [(group, table.row.thresholds[group]) for group in range(g.groups) for table in tables]
        m.d.comb += spare.thresholds.row.eq(Cat(threshold for _, threshold in tests))
        passed = [
            passes(g, g.group_features[n], p.ordered[n], p.values[n], threshold) for n, threshold in tests
        ]
        self._count(m, p, passed)

    def _address(self, m: Module, p: Pipeline, address: Value) -> None:
        """The row of counters is known, a stage before the tests that the sample `passed`."""
        self._counters = Table(self, m, p, "statistics", address)

    def _count(self, m: Module, p: Pipeline, passed: list[Value]) -> None:
        statistics, p.weights = self._counters, weigh(passed, p.order.weight)
        # A class that the slot has not seen counts from zero, so nothing ever needs clearing.
        statistics.blank(p.order.count & ~p.order.present)
        p.advance()

        order, counters = p.order, statistics.row.counters
        m.d.comb += self.spare.counters.row.eq(counters)
        counted = elements(add_elements(counters, p.weights))
        statistics.write(order.count, pack(counters.shape(), counted), address=order.counters)
