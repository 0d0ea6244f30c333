"""Finds a slot's best test, and holds it to the Hoeffding bound."""

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from arf_hdl.constants import BOUND_SHIFT, N_LOG_N
from arf_hdl.gateware.block import Block
from arf_hdl.gateware.layouts import Layouts, struct
from arf_hdl.gateware.parts.logic import elements, pack, pairwise, replace, select, vector
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.split_engine.entropy import ENTROPY_LATENCY, Entropy, UnsplitEntropy, shared_table
from arf_hdl.geometry import index_bits

_WORST = 2 ** int(N_LOG_N[-1]).bit_length() - 1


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
        scores, table = [], shared_table() if p.compact else None
        for place, passed in enumerate(elements(self.passed)):
            m.submodules[f"entropy{place}"] = unit = Entropy(layouts, table)
            m.d.comb += [unit.beat.eq(self.beat), unit.passed.eq(passed)]
            scores.append(unit.score)
        m.submodules.unsplit = unsplit = UnsplitEntropy(layouts, table)
        if table:
            m.submodules.n_log_n = table
        m.d.comb += unsplit.beat.eq(self.beat)
        p.advance(ENTROPY_LATENCY)

        p.unsplit = unsplit.entropy
        entry = struct(best=layouts.score, second=p.unsplit.shape(), test=range(self.geometry.tests))
        places = [Cat(Const(n, index_bits(len(scores))), p.beat.number) for n in range(len(scores))]
        entries = [
            pack(entry, {"best": score, "second": _WORST, "test": test})
            for score, test in zip(scores, places, strict=True)
        ]
        if self.geometry.group_tests == 2:
            entries = [p.registered("feature", best) for best in pairwise(entries, _better_test)]
            p.advance()
        p.reduce("entry", entries, _better_feature)

        leader, scored = Signal(entry, reset_less=True), p.beat.valid & p.beat.final
        nobody = pack(entry, {"best": pack(layouts.score, {"entropy": _WORST}), "second": _WORST})
        unopposed = p.compact and passes == 1
        m.d.sync += leader.eq(p.entry if unopposed else Mux(scored, _better_feature(leader, p.entry), nobody))
        p.done = p.stepped("done", scored & (p.beat.number == passes - 1))
        p.advance()

        p.leader = leader
        p.gain, p.lead = p.unsplit - leader.best.entropy, leader.second - leader.best.entropy
        # After three passes or more, the next slot's first beat can follow at once, with another total.
        step = p.stepped("bound_step", p.beat.total[BOUND_SHIFT:], steps=int(passes > 2))
        bounds = self.geometry.split_bounds
        p.bound, p.enough = select(step, bounds[:, 0].tolist()), select(step, bounds[:, 1].tolist())
        p.advance()

        # Not splitting is a rival too, so the gain must pass the bound as the lead must.
        split = (p.bound < p.lead) & (p.bound < p.gain) | (p.enough < p.gain)
        outcome = {
            "split": split,
            "test": p.leader.test,
            "left": p.leader.best.left,
            "right": p.leader.best.right,
        }
        m.d.comb += [self.done.eq(p.done), self.outcome.eq(pack(layouts.outcome, outcome))]
