"""Finds a slot's best test, and holds it to the Hoeffding bound."""

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from ...constants import BOUND_SHIFT, N_LOG_N
from ...geometry import index_bits
from ..layouts import Layouts, struct
from ..parts.block import Block
from ..parts.logic import elements, pack, pairwise, replace, select, vector
from ..parts.pipeline import Pipeline
from .entropy import Entropy


def _better_test(a: data.View, b: data.View) -> data.View:
    """Of two tests of one feature."""
    return data.View(a.shape(), Mux(b.best.entropy < a.best.entropy, b, a))


def _better_feature(a: data.View, b: data.View) -> data.View:
    """The loser may become the runner-up."""

    def over(winner: data.View, loser: data.View) -> data.View:
        return replace(
            winner, second=Mux(loser.best.entropy < winner.second, loser.best.entropy, winner.second)
        )

    return data.View(a.shape(), Mux(b.best.entropy < a.best.entropy, over(b, a), over(a, b)))


class Selection(Block):
    """Takes the beats of `Fetch`, and gives one `outcome` for each slot, marked by `done`. Never stalls."""

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            beat=In(layouts.beat),
            passed=In(vector([8] * layouts.split_width)),
            done=Out(1),
            outcome=Out(layouts.outcome),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        layouts, passes = self.layouts, self.layouts.split_passes
        p.beat = self.beat
        scores = []
        for place, passed in enumerate(elements(self.passed)):
            m.submodules[f"entropy{place}"] = unit = Entropy(layouts, passes)
            m.d.comb += [unit.beat.eq(self.beat), unit.passed.eq(passed)]
            scores.append(unit.score)
        # A test that nothing passes leaves the entropy of the unsplit leaf.
        m.submodules.unsplit = unit = Entropy(layouts, 1)
        m.d.comb += unit.beat.eq(replace(self.beat, valid=self.beat.valid & (self.beat.number == 0)))
        p.expect("unsplit", unit.score.entropy, after=Entropy.LATENCY)
        p.advance(Entropy.LATENCY)

        entry = struct(best=layouts.score, second=p.unsplit.shape(), test=range(self.geometry.tests))
        places = [Cat(Const(n, index_bits(len(scores))), p.beat.number) for n in range(len(scores))]
        entries = [
            pack(entry, {"best": score, "second": int(N_LOG_N[-1]), "test": test})
            for score, test in zip(scores, places, strict=True)
        ]
        if self.geometry.group_tests == 2:
            entries = [p.registered("feature", best) for best in pairwise(entries, _better_test)]
            p.advance()
        p.reduce("entry", entries, _better_feature)

        leader, unsplit = Signal(entry), Signal.like(p.unsplit)
        opening = p.beat.number == 0
        no_split = pack(entry, {"best": pack(layouts.score, {"entropy": p.unsplit}), "second": p.unsplit})
        m.d.sync += leader.eq(_better_feature(data.View(entry, Mux(opening, no_split, leader)), p.entry))
        with m.If(opening):
            m.d.sync += unsplit.eq(p.unsplit)
        p.done = p.beat.valid & p.beat.final & (p.beat.number == passes - 1)
        p.advance()

        p.leader = leader
        p.gain, p.lead = unsplit - leader.best.entropy, leader.second - leader.best.entropy
        bounds, step = self.geometry.split_bounds, p.beat.total[BOUND_SHIFT:]
        p.bound, p.enough = select(step, bounds[:, 0].tolist()), select(step, bounds[:, 1].tolist())
        p.advance()

        split = (p.lead > p.bound) | (p.gain > p.enough)
        outcome = {
            "split": split,
            "test": p.leader.test,
            "left": p.leader.best.left,
            "right": p.leader.best.right,
        }
        m.d.comb += [self.done.eq(p.done), self.outcome.eq(pack(layouts.outcome, outcome))]
