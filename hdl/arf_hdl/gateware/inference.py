"""The inference engine: one pipeline stage for each level of the trees."""

from amaranth import Cat, Module, Mux, Value
from amaranth.lib.wiring import In, Out

from ..geometry import Geometry, index_bits
from .layouts import Layouts
from .parts.block import StatefulBlock
from .parts.logic import elements, pack, replace, select
from .parts.pipeline import Pipeline
from .parts.storage import READ_LATENCY, Table


def passes(ordered: Value, value: Value, threshold: Value) -> Value:
    """The test of a branch. Samples that pass go left."""
    return Mux(ordered, value <= threshold, value == threshold)


def _ports(layouts: Layouts) -> dict[str, In]:
    return {
        "op": In(layouts.op),
        "features": In(layouts.features),
        "op_out": Out(layouts.op),
        "features_out": Out(layouts.features),
    }


class Level(StatefulBlock):
    """The nodes of one level of all the lane's trees. Takes an op every clock.

    A visit reads its node, picks the feature and compares it, in three clocks; the deepest level holds
    only leaves. A token writes the node that it names. `features` and `features_out` are held values.
    """

    def __init__(self, layouts: Layouts, number: int) -> None:
        self.number = number
        super().__init__(layouts, **_ports(layouts))

    def build(self, m: Module, p: Pipeline) -> None:
        g = self.geometry
        bits = index_bits(g.level_nodes[self.number])
        p.op = self.op
        nodes = Table(self, m, p, f"level{self.number}", Cat(p.op.index[:bits], p.op.tree))
        p.advance()

        op = p.op
        plant = op.plant & (op.level == self.number)
        branch = op.branch & (op.level == self.number + 1)
        test = {"branch": 1, "feature": op.feature, "value": op.threshold, "pair": op.index[1:]}
        nodes.write(
            plant | branch,
            Mux(branch, pack(nodes.layout, test), pack(nodes.layout, {"value": op.leaf})),
            address=Cat(Mux(branch, op.parent, op.index)[:bits], op.tree),
        )
        if self.number < g.depth:
            m.d.comb += self.features_out.eq(p.hold("features", self.features))
        p.advance()

        op, node = p.op, nodes.row
        onward = op.descending & node.branch.any()
        p.moved = replace(
            op,
            descending=onward,
            level=Mux(onward, self.number + 1, op.level),
            index=Mux(onward, node.pair << 1, op.index),
            leaf=Mux(op.descending, node.value, op.leaf),
        )
        if self.number < g.depth:
            p.value = select(node.feature, elements(p.features.codes))
            p.ordered = select(node.feature, g.ordered)
            p.threshold = node.value[: g.code_bits]
            p.advance()
            right = p.moved.descending & ~passes(p.ordered, p.value, p.threshold)
            p.moved = replace(p.moved, index=p.moved.index | right)
        else:
            m.d.comb += self.features_out.eq(p.hold("features", self.features))
            p.advance()
        m.d.comb += self.op_out.eq(p.moved)


class InferenceEngine(StatefulBlock):
    """Takes an op every clock, and gives it back `latency` clocks later, a visit with its leaf filled in.

    `features` and `features_out` are held values, loaded with the sample's first visit.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(layouts, **_ports(layouts))

    @staticmethod
    def latency(geometry: Geometry) -> int:
        return (READ_LATENCY + 1) * (geometry.depth + 1)

    def build(self, m: Module, p: Pipeline) -> None:
        op, features = self.op, self.features
        for number in range(self.geometry.depth + 1):
            level = self.add(m, f"level{number}", Level(self.layouts, number))
            m.d.comb += [level.op.eq(op), level.features.eq(features)]
            op, features = level.op_out, level.features_out
        m.d.comb += [self.op_out.eq(op), self.features_out.eq(features)]
