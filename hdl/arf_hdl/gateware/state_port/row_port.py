"""A lane's end of the state bus."""

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block, StatefulBlock
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import pack, select, words_of
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.geometry import index_bits
from arf_hdl.timing import Timing

_BUS = 2  # the stage of `row_access`


class RowPort(Block):
    """Turns the accesses to this lane's members into whole rows, and what they find back into a `word`.

    The levels of the trees are not on the bus, which would cost a multiplexer for each of their bits: `op`
    reaches them through forest management, and comes back as `op_out`. `word` is zero except `latency` clocks
    after an access.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            first_member=In(layouts.forest_member),
            last_member=In(layouts.member),
            access=In(layouts.access),
            row_access=Out(layouts.row_access),
            found=In(layouts.widest_row),
            op=Out(layouts.op),
            op_out=In(layouts.op),
            restart=Out(1),
            word=Out(layouts.word),
        )

    @staticmethod
    def latency(timing: Timing, nodes: bool) -> int:
        return _BUS + (2 + timing.inference_clocks if nodes else StatefulBlock.ACCESS_LATENCY + 1) + 2

    def build(self, m: Module, p: Pipeline) -> None:
        layouts = self.layouts
        p.access = self.access
        # A clear names the members as each lane does.
        p.member = self.access.member - Mux(self.access.clear, 0, self.first_member)
        p.advance()

        access = p.access
        # In a compact core, the first clear is stored as it comes, and so needs the zeros of the reset.
        gathered = Signal(layouts.widest_row, reset_less=not p.compact)
        for number, word in enumerate(words_of(gathered)):
            with m.If(access.clear | access.valid & access.write & (access.word == number)):
                m.d.sync += word.eq(access.data)
        beyond = p.member.as_unsigned() > self.last_member
        p.own = access.clear | access.valid & ~p.member[-1] & ~beyond
        p.store = p.own & access.store
        p.level = Mux(access.clear, self.geometry.depth, access.region - layouts.state.number("level0"))
        p.advance_to(_BUS)

        row_access = {name: p.access[name] for name in ("row", "region", "clear")}
        row_access |= {"data": gathered, "member": p.member, "valid": p.own, "write": p.store}
        m.d.comb += [
            self.row_access.eq(pack(layouts.row_access, row_access)),
            self.restart.eq(p.access.valid),
        ]
        m.d[p.between] += self.op.eq(Mux(p.own & p.access.nodes, self._node_op(p, gathered), 0))

        p.word, p.node_word = (
            p.access.word,
            p.access.word[: index_bits(len(words_of(self.op.node.as_value())))],
        )
        p.row_wanted, p.node_wanted = p.own & ~p.access.nodes, p.own & p.access.nodes
        p.advance_to(_BUS + StatefulBlock.ACCESS_LATENCY)
        p.found = self.found
        p.advance()
        row_word = p.registered("row_word", Mux(p.row_wanted, select(p.word, words_of(p.found)), 0))

        p.advance_to(self.latency(self.timing, nodes=True) - 2)
        node = self.op_out.node
        row = Mux(self.op_out.level == self.geometry.depth, node.value, node)
        node_word = p.registered("node_word", Mux(p.node_wanted, select(p.node_word, words_of(row)), 0))
        m.d[p.between] += self.word.eq(row_word | node_word)

    def _node_op(self, p: Pipeline, row: Value) -> data.View:
        g, layouts = self.geometry, self.layouts
        level = p.level[: len(self.op.level)]
        side = select(
            level, [p.access.row[index_bits(nodes) :][: layouts.side_bits] for nodes in g.level_nodes]
        )
        # A row of the deepest level has only a leaf's number.
        leaf = pack(layouts.node, {"value": row[: index_bits(g.leaves)]})
        op = {
            "tree": layouts.tree_of(side, p.member),
            "level": level,
            "index": p.access.row,
            "node": Mux(level == g.depth, leaf, row),
            "store": p.store,
            "wipe": p.access.clear,
        }
        return pack(layouts.op, op)
