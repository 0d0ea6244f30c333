"""The inference engine: one pipeline stage for each level of the trees."""

from collections.abc import Sequence

from amaranth import Cat, Module, Mux, Value
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import codes_of, pack, replace, select
from arf_hdl.gateware.parts.memory import Rows
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.geometry import Geometry, index_bits
from arf_hdl.timing import READ_LATENCY


def _compared_bits(g: Geometry, features: Sequence[int]) -> dict[bool, int]:
    """The widest of the ordered features and of the others, for each kind that there is."""
    kinds = sorted({g.ordered[f] for f in features})
    return {kind: max(g.feature_bits[f] for f in features if g.ordered[f] == kind) for kind in kinds}


def passes(g: Geometry, features: Sequence[int], ordered: Value, value: Value, threshold: Value) -> Value:
    """The test of a branch on one of `features`. Samples that pass go left."""
    tests = [
        # Yosys would add a test for equality to `<=`.
        ~(threshold[:bits] < value[:bits]) if kind else value[:bits] == threshold[:bits]
        for kind, bits in _compared_bits(g, features).items()
    ]
    return select(ordered, tests)


def _ports(layouts: Layouts) -> dict[str, In]:
    return {
        "op": In(layouts.op),
        "features": In(layouts.features),
        "op_out": Out(layouts.op),
        "features_out": Out(layouts.features),
    }


class Level(Block):
    """The nodes of one level of all the lane's trees. Takes an op every clock.

    An op that names this level writes its node there, or else takes the node that is there. A visit that
    finds a branch picks the feature, compares it and names the child. `features` and `features_out` are
    held values.
    """

    def __init__(self, layouts: Layouts, number: int) -> None:
        self.number = number
        super().__init__(layouts, **_ports(layouts))

    def build(self, m: Module, p: Pipeline) -> None:
        g, layouts = self.geometry, self.layouts
        nodes, layout = g.level_nodes[self.number], layouts.row(f"level{self.number}")
        p.op = op = self.op
        p.address = Cat(op.index[: index_bits(nodes)], op.tree)
        here = op.level == self.number
        p.reading, p.writing = here & ~op.store, here & op.store | op.wipe
        registered = self.timing.level_clocks > READ_LATENCY
        m.submodules.rows = rows = Rows(
            layout, g.lane_trees * nodes, registered=registered, compact=p.compact
        )
        m.d.comb += rows.read_address.eq(p.address)
        p.expect("row", rows.row, after=self.timing.level_clocks - 1)
        p.hold("features", self.features, self.timing.level_clocks - 1, self.timing.revisit)
        p.advance()

        node = pack(layout, {name: p.op.node[name] for name, _ in layout})
        m.d.comb += [rows.write.eq(p.writing), rows.write_address.eq(p.address), rows.write_row.eq(node)]
        p.advance_to(self.timing.level_clocks - 1)

        m.d.comb += self.features_out.eq(p.features)
        found = pack(layouts.node, {name: p.row[name] for name, _ in layout})
        p.moved = replace(p.op, node=Mux(p.reading, found, p.op.node))
        if self.number < g.depth:
            self._descend(p)
        m.d.comb += self.op_out.eq(p.moved)

    def _descend(self, p: Pipeline) -> None:
        g, node = self.geometry, p.row
        p.onward = p.reading & p.op.visit & node.branch
        p.select("value", node.feature, codes_of(p.features))
        p.ordered = select(node.feature, g.ordered)
        p.moved = replace(p.moved, level=Mux(p.onward, self.number + 1, p.op.level))
        p.advance()

        op = p.moved
        right = ~passes(g, range(g.features), p.ordered, p.value, op.node.value)
        p.moved = replace(op, index=Mux(p.onward, Cat(right, op.node.pair), op.index))


class InferenceEngine(Block):
    """Takes an op every clock, and gives it back `inference_clocks` later, a visit with its leaf as its node.

    `features` and `features_out` are held values, loaded with the sample's first visit.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(layouts, **_ports(layouts))

    def build(self, m: Module, p: Pipeline) -> None:
        op, features = self.op, self.features
        for number in range(self.geometry.depth + 1):
            m.submodules[f"level{number}"] = level = Level(self.layouts, number)
            m.d.comb += [level.op.eq(op), level.features.eq(features)]
            op, features = level.op_out, level.features_out
        m.d.comb += [self.op_out.eq(op), self.features_out.eq(features)]
