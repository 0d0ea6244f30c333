"""Leaf update: what a leaf predicts, and how it follows its labels."""

from amaranth import Cat, Module, Mux, Value
from amaranth.lib.wiring import In, Out

from ..constants import CERTAIN, CHILD_SEEN, RECENCY_LIMIT, RECENCY_TRUSTED, SLOWEST_RATE
from .layouts import ASSESSED, Layouts
from .parts.block import StatefulBlock
from .parts.logic import elements, lowest_set, pack, select
from .parts.pipeline import Pipeline
from .parts.storage import READ_LATENCY, Table


class LeafUpdate(StatefulBlock):
    """Takes an op every clock. All outputs follow it by `ASSESSED` clocks.

    `vote` is the tree's answer, `missed` says that the leaf's probabilities did not single out the label,
    and `erred` that the answer did not. A token writes its leaf afresh.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts, op=In(layouts.op), vote=Out(layouts.probabilities), missed=Out(1), erred=Out(1)
        )

    def build(self, m: Module, p: Pipeline) -> None:
        p.op = self.op
        leaves = Table(self, m, p, "leaves", Cat(p.op.leaf, p.op.tree))
        p.hits = self._one_hot(p.op.label)
        p.advance(READ_LATENCY)

        recency = Table(self, m, p, "recency", p.op.tree)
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
        learnt = {
            "probabilities": [_move(probability, hit, p.slowness) for probability, hit in classes],
            "last": op.label,
            "seen": leaf.seen + ~leaf.seen.all(),
        }
        child = {"probabilities": _certain(p.hits), "last": op.label, "seen": CHILD_SEEN}
        planted = Mux(op.reset, 0, pack(leaves.layout, child))
        leaves.write(op.learn | op.plant, Mux(op.plant, planted, pack(leaves.layout, learnt)))
        p.rivals = Cat((probability >= p.own) & ~hit for probability, hit in classes)
        p.advance()

        p.missed = p.rivals.any()
        p.answers_last = p.op.recency & (recency.row.trust > RECENCY_TRUSTED)
        p.advance()

        trust = recency.row.trust
        up = p.missed & ~p.last_missed & (trust != RECENCY_LIMIT - 1)
        down = p.last_missed & ~p.missed & (trust != -RECENCY_LIMIT)
        recency.write(p.op.learn | p.op.reset, Mux(p.op.reset, 0, trust + Cat(up | down, down).as_signed()))
        assert p.stage == ASSESSED
        last_label = pack(self.layouts.probabilities, _certain(self._one_hot(leaves.row.last)))
        m.d.comb += [
            self.vote.eq(Mux(p.answers_last, last_label, leaves.row.probabilities)),
            self.missed.eq(p.missed),
            self.erred.eq(Mux(p.answers_last, p.last_missed, p.missed)),
        ]

    def _one_hot(self, label: Value) -> Value:
        return Cat(label == n for n in range(self.geometry.classes))


def _certain(hits: Value) -> list[Value]:
    return [Mux(hit, CERTAIN, 0) for hit in hits]


def _move(probability: Value, hit: Value, slowness: Value) -> Value:
    """Moves towards one or zero, by 2^-rate of the distance and one more unless it is there already.

    Both directions share the adder: `p - (p >> rate) - 1` is `p + ~(p >> rate)`.
    """
    step = Cat(~probability[1:], ~hit).as_signed() >> slowness
    carry = Mux(hit, ~probability.all(), ~probability.any())
    return (Cat(1, probability) + Cat(carry, step))[1:]
