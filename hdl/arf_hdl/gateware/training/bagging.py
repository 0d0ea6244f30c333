"""Online bagging: each tree's random word, and the weight and features that it gives."""

from amaranth import Cat, Const, Module, Mux, Value
from amaranth.lib.wiring import In, Out

from arf_hdl import constants as c
from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import ASSESSED, Layouts
from arf_hdl.gateware.parts.logic import elements, pack, select, staircase, times
from arf_hdl.gateware.parts.memory import rom
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.storage import Table
from arf_hdl.timing import READ_LATENCY


def step_word(word: Value) -> Value:
    """32 steps of the Galois LFSR at once: each new bit is the parity of some of the old ones."""
    sources = [1 << bit for bit in range(32)]
    for _ in range(32):
        feedback, *rest = sources
        sources = [mask ^ feedback * (c.LFSR_POLYNOMIAL >> bit & 1) for bit, mask in enumerate([*rest, 0])]
    return Cat((word & mask).xor() for mask in sources)


class Bagging(StatefulBlock):
    """Takes an op every clock, and gives its `draw` `ASSESSED` clocks later.

    A learning visit steps its tree's generator. A split token records its feature as its group's winner.
    `first_member` is the place of the lane's members in the forest.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts, op=In(layouts.op), first_member=In(layouts.forest_member), draw=Out(layouts.draw)
        )

    def build(self, m: Module, p: Pipeline) -> None:
        g = self.geometry
        p.op = self.op
        generators = Table(self, m, p, "generators", p.op.tree)
        p.tree = self._generator_number(p.op.tree)
        p.advance()
        draws = Table(self, m, p, "draws", self.layouts.member_of(p.op.tree))
        p.advance(READ_LATENCY - 1)

        feature = p.op.node.feature
        p.group = select(feature, [number % g.groups for number in range(g.features)])
        p.winner = select(feature, [number // g.groups + 1 for number in range(g.features)])
        p.word = step_word(generators.row.word ^ Const(c.generator_key(g.spec.learner.seed), 32) ^ p.tree)
        p.advance()

        generators.write(p.op.learn, p.word)
        table = c.poisson_weights(g.spec.learner.poisson_mean).tolist()
        if p.compact:  # which is short of block RAM
            weight = p.settled("weight", staircase(p.word[-c.POISSON_BITS :], table))
        else:
            weights = rom(m, "poisson", table).read_port()
            m.d.comb += weights.addr.eq(p.word[-c.POISSON_BITS :])
            weight = weights.data
        p.expect("weight", weight, after=1)

        winners = elements(draws.row.winners)
        new_winners = [Mux(p.group == n, p.winner, winner) for n, winner in enumerate(winners)]
        draws.write(p.op.branch, pack(draws.layout, {"winners": new_winners}))
        p.choices = pack(self.layouts.choices, [self._choose(p.word, *pair) for pair in enumerate(winners)])
        p.advance_to(ASSESSED)

        m.d.comb += self.draw.eq(
            pack(self.layouts.draw, {"weight": p.weight, "coin": p.word[0], "choices": p.choices})
        )

    def _generator_number(self, tree: Value) -> Value:
        """A third side leaves the other two their numbers, so reuse changes nothing until a tree returns."""
        if not self.geometry.reuse:
            return tree + (self.first_member << self.layouts.side_bits)
        numbers = [2 * (n // 3) + (0, 1, c.THIRD_SIDE_KEY)[n % 3] for n in self.layouts.tree]
        return select(tree, numbers) + (self.first_member << 1)

    def _choose(self, word: Value, group: int, winner: Value) -> Value:
        """One feature of the group: half the time its last winner, otherwise any."""
        g = self.geometry
        bits = word.rotate_right(group * c.DRAW_STRIDE % 32)
        any_feature = times(bits[1 : 1 + g.draw_bits], g.group_sizes[group]).shift_right(g.draw_bits)
        return Mux(bits[0] & winner.any(), winner - 1, any_feature)
