"""The split engine's parts, joined."""

from amaranth import Cat, Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import elements, pack, select
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import queue
from arf_hdl.gateware.split_engine.fetch import Fetch
from arf_hdl.gateware.split_engine.fetch_ahead import FetchAhead
from arf_hdl.gateware.split_engine.selection import Selection
from arf_hdl.geometry import index_bits


class SplitEngine(Block):
    """Decides trials in the order in which they came. Only those that split give a `decision`.

    It never pushes back: a tree has one trial at a time, and the queues have a place for each tree.
    A trial shows in `undecided` from three clocks after it came until after its decision. Its counters are
    first read four clocks after it came, when the visit that began it has written them.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            trial=In(layouts.trial),
            statistics=In(layouts.spare_ports),
            decision=Out(layouts.decision),
            undecided=Out(layouts.undecided),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        depth, trial = self.geometry.lane_trees, self.trial
        m.submodules.fetch = fetch = (FetchAhead if self.layouts.external else Fetch)(self.layouts)
        m.submodules.selection = selection = Selection(self.layouts)
        wiring.connect(
            m, queue(m, "evaluations", depth, trial.valid, trial.evaluation, p.compact), fetch.evaluations
        )
        wiring.connect(m, wiring.flipped(self.statistics.counters), fetch.counters)
        m.d.comb += [selection.beat.eq(fetch.beat), selection.passed.eq(fetch.passed)]

        candidates = queue(m, "candidates", depth, trial.valid, trial.candidate, p.compact)
        m.d.sync += [
            self.undecided.valid.eq(candidates.valid),
            self.undecided.raised.eq(candidates.payload.raised),
        ]
        self._decide(
            m, p, candidates, queue(m, "outcomes", depth, selection.done, selection.outcome, p.compact)
        )

    def _decide(
        self, m: Module, p: Pipeline, candidates: stream.Interface, outcomes: stream.Interface
    ) -> None:
        """Looks up the winning test's threshold, and reports the split."""
        candidate, outcome, thresholds = candidates.payload, outcomes.payload, self.statistics.thresholds
        slot = Cat(candidate.leaf[: index_bits(self.geometry.slots)], candidate.tree)
        m.d[p.between] += thresholds.address.eq(slot)
        test = Signal.like(outcome.test)
        m.d[p.between] += [test.eq(outcome.test), self.decision.eq(self._decision(candidate, outcome, test))]
        with m.FSM():
            with m.State("wait"):
                with m.If(outcomes.valid & ~outcome.split):
                    m.next = "finish"
                with m.Elif(outcomes.valid):
                    m.next = "ask"
            with m.State("ask"):
                with m.If(thresholds.free):
                    if p.compact:  # the row comes within the step
                        self._report(m, p)
                    else:
                        m.next = "read"
            if not p.compact:
                with m.State("read"):
                    m.next = "report"
                with m.State("report"):
                    self._report(m, p)
            with m.State("finish"):
                m.d.comb += [candidates.ready.eq(1), outcomes.ready.eq(1)]
                m.next = "wait"

    def _report(self, m: Module, p: Pipeline) -> None:
        m.d[p.between] += self.decision.valid.eq(1)
        m.next = "finish"

    def _decision(self, candidate: data.View, outcome: data.View, test: Signal) -> data.View:
        g = self.geometry
        group = test[g.group_tests - 1 :]
        split = {
            "level": candidate.level,
            "index": candidate.index,
            "pair": candidate.room.pair,
            "feature": select(group, map(select, elements(candidate.choices), g.group_features)),
            "threshold": select(test, elements(self.statistics.thresholds.row)),
            "left_leaf": candidate.leaf,
            "right_leaf": candidate.room.leaf,
            "left_label": outcome.left,
            "right_label": outcome.right,
        }
        row = pack(self.layouts.row("splits"), split)
        return pack(self.layouts.decision, {"tree": candidate.tree, "raised": candidate.raised, "split": row})
