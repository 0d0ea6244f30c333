"""The entropy that a test leaves, from a table of n log2 n."""

from itertools import pairwise
from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from ...constants import N_LOG_N
from ..layouts import Layouts, struct
from ..parts.block import Block
from ..parts.logic import pack
from ..parts.pipeline import Pipeline


class Entropy(Block):
    """Scores one test in each of `passes` passes.

    `passed` is the weight of the beat's class that passed the test. `LATENCY` clocks after a final beat,
    `score` has the test's entropy times the slot's weight, and the heaviest class on either side.
    """

    LATENCY = 5

    def __init__(self, layouts: Layouts, passes: int) -> None:
        self.passes = passes
        super().__init__(layouts, beat=In(layouts.beat), passed=In(8), score=Out(layouts.score))

    def build(self, m: Module, p: Pipeline) -> None:
        p.beat = self.beat
        so_far, new = self._running(m, p, "left", self.layouts.slot_weight)
        m.d.comb += new.eq(so_far + self.passed)
        p.left = Mux(p.beat.final, so_far, self.passed)
        p.right = (p.beat.total - p.left)[: len(p.left)]
        p.advance()

        m.submodules.n_log_n = table = Memory(
            shape=range(N_LOG_N[-1] + 1), depth=len(N_LOG_N), init=N_LOG_N.tolist()
        )
        for side in ("left", "right"):
            port = table.read_port()
            m.d.comb += port.addr.eq(p[side])
            p.expect(f"{side}_term", port.data, after=1)
            p[f"{side}_label"] = self._heaviest(m, p, side)
        p.advance(2)

        p.terms = p.left_term + p.right_term
        p.advance()

        within_classes, new = self._running(m, p, "within_classes", range(N_LOG_N[-1] * 2))
        m.d.comb += new.eq(within_classes + p.terms)
        score = {"entropy": p.terms - within_classes, "left": p.left_label, "right": p.right_label}
        m.d.comb += self.score.eq(p.registered("score", pack(self.layouts.score, score)))

    def _heaviest(self, m: Module, p: Pipeline, side: str) -> Value:
        layout = struct(weight=8, label=range(self.geometry.classes))
        so_far, new = self._running(m, p, f"heaviest_{side}", layout)
        this = pack(layout, {"weight": p[side], "label": p.beat.label})
        m.d.comb += new.eq(Mux(this.weight > so_far.weight, this, so_far))
        return so_far.label

    def _running(self, m: Module, p: Pipeline, name: str, shape: Any) -> tuple[Any, Any]:
        """A value for each pass, kept from class to class: what it was, and the signal that sets it.

        The values go round in a ring of registers, so no multiplexer picks among them.
        """
        ring = [Signal(shape, name=f"{name}{n}", reset_less=True) for n in range(self.passes + 1)]
        with m.If(p.beat.valid):
            m.d.sync += [later.eq(earlier) for earlier, later in pairwise(ring)]
        so_far = Signal(shape, name=name)
        m.d.comb += so_far.eq(Mux(p.beat.first, 0, ring[-1]))
        return so_far, ring[0]
