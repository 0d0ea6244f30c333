"""Leaf update: what a leaf predicts, and how it follows its labels."""

from amaranth import Cat, Module, Mux, Value
from amaranth.lib.wiring import In, Out

from arf_hdl.constants import CERTAIN, CHILD_SEEN, RECENCY_TRUSTED, SKILL_RATE, SLOWEST_RATE, VOTE_WEIGHTS
from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import ASSESSED, Layouts
from arf_hdl.gateware.parts.logic import elements, lowest_set, one_hot, pack, select, tug
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.storage import Table
from arf_hdl.timing import READ_LATENCY


class LeafUpdate(StatefulBlock):
    """Takes an op every clock. All outputs follow it by `ASSESSED` clocks.

    `vote` is the tree's answer, `missed` says that the leaf's probabilities did not single out the label,
    and `erred` that the answer did not. A token writes its leaf afresh.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(layouts, op=In(layouts.op), vote=Out(layouts.vote), missed=Out(1), erred=Out(1))

    def build(self, m: Module, p: Pipeline) -> None:
        p.op = self.op
        leaves = Table(self, m, p, "leaves", Cat(self.layouts.leaf_of(p.op), p.op.tree))
        p.hits = one_hot(p.op.label, self.geometry.classes)
        p.advance(READ_LATENCY)

        standing = Table(self, m, p, "standing", p.op.tree)
        leaf = leaves.row
        p.own = select(p.op.label, elements(leaf.probabilities))
        p.last_missed = leaf.last != p.op.label
        # The rate is max(floor(log2(seen + 1)) - surprised, 1); `slowness` is that less one.
        age = SLOWEST_RATE - lowest_set([leaf.seen >= 2**n - 1 for n in range(SLOWEST_RATE, 0, -1)] + [1])
        calm, surprised = ([max(n - less, 0) for n in range(SLOWEST_RATE + 1)] for less in (1, 2))
        p.slowness = Mux(p.own[-1], select(age[:3], calm), select(age[:3], surprised))
        p.advance()

        op, leaf = p.op, leaves.row
        classes = list(zip(elements(leaf.probabilities), p.hits, strict=True))
        p.rivals = Cat(~(probability < p.own) & ~hit for probability, hit in classes)
        hard_votes = self.geometry.spec.learner.hard_votes
        learnt = {
            "probabilities": [_move(probability, hit, p.slowness) for probability, hit in classes],
            # A hard vote is the last label that led the probabilities.
            "last": Mux(p.rivals.any(), leaf.last, op.label) if hard_votes else op.label,
            "seen": leaf.seen + ~leaf.seen.all(),
        }
        child = {"probabilities": _certain(p.hits), "last": op.label, "seen": CHILD_SEEN}
        planted = Mux(op.reset, 0, pack(leaves.layout, child))
        leaves.write(op.learn | op.plant, Mux(op.plant, planted, pack(leaves.layout, learnt)))
        p.advance()

        p.missed = p.rivals.any()
        p.loss = (-standing.row.skill).shift_right(SKILL_RATE)
        p.answers_last = hard_votes | p.op.recency & (standing.row.trust > RECENCY_TRUSTED)
        p.advance()

        assert p.stage == ASSESSED
        erred = Mux(p.answers_last, p.last_missed, p.missed)
        trust, skill = standing.row.trust, standing.row.skill
        step = Mux(erred, p.loss, ~skill >> SKILL_RATE)
        updated = pack(standing.layout, {"trust": tug(trust, p.missed, p.last_missed), "skill": skill + step})
        standing.write(p.op.learn | p.op.reset, Mux(p.op.reset, 0, updated))

        last_label = pack(self.layouts.probabilities, _certain(one_hot(leaves.row.last, len(p.hits))))
        vote = {
            "probabilities": Mux(p.answers_last, last_label, leaves.row.probabilities),
            "weight": 1 if hard_votes else select(skill[-3:], VOTE_WEIGHTS.tolist()),
        }
        m.d.comb += [
            self.vote.eq(pack(self.layouts.vote, vote)),
            self.missed.eq(p.missed),
            self.erred.eq(erred),
        ]


def _certain(hits: Value) -> list[Value]:
    return [Mux(hit, CERTAIN, 0) for hit in hits]


def _move(probability: Value, hit: Value, slowness: Value) -> Value:
    """Moves towards one or zero, by 2^-rate of the distance and one more unless it is there already.

    Both directions share the adder: `p - (p >> rate) - 1` is `p + ~(p >> rate)`.
    """
    step = Cat(~probability[1:], ~hit).as_signed() >> slowness
    carry = Mux(hit, ~probability.all(), ~probability.any())
    return (Cat(1, probability) + Cat(carry, step))[1:]
