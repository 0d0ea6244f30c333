"""Agreement: the counts from which a tree's recent Cohen's kappa follows."""

from amaranth import Module, Mux, Value
from amaranth.lib.wiring import In

from arf_hdl.constants import AGREEMENT_STEP
from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import ASSESSED, Layouts
from arf_hdl.gateware.parts.logic import elements, one_hot, pack
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.storage import Table
from arf_hdl.timing import READ_LATENCY


class Agreement(StatefulBlock):
    """Takes an op every clock with its place in the block, `phase`, and its `vote` `ASSESSED` clocks later.

    A `scored` visit counts its tree's answer, its label, and whether they agree. The counts halve as a block
    begins, and a reset clears them. Only the state port reads them.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(layouts, op=In(layouts.op), phase=In(layouts.stamp), vote=In(layouts.vote))

    def build(self, m: Module, p: Pipeline) -> None:
        classes = self.geometry.classes
        p.tree, p.label, p.scored, p.reset = (self.op[name] for name in ("tree", "label", "scored", "reset"))
        p.opening = self.phase == 0
        p.advance_to(ASSESSED)

        p.probabilities = self.vote.probabilities
        p.advance()
        p.highest("answer", elements(p.probabilities))

        agreement = Table(self, m, p, "agreement", p.tree)
        p.hit = p.answer.label == p.label
        p.answers, p.labels = one_hot(p.answer.label, classes), one_hot(p.label, classes)
        p.advance(READ_LATENCY)

        def counted(count: Value, happened: Value) -> Value:
            return Mux(p.opening, count >> 1, count) + Mux(happened, AGREEMENT_STEP, 0)

        row = {
            name: list(map(counted, elements(agreement.row[name]), p[name])) for name in ("answers", "labels")
        }
        counts = pack(agreement.layout, {"hits": counted(agreement.row.hits, p.hit), **row})
        agreement.write(p.scored | p.reset, Mux(p.reset, 0, counts))
