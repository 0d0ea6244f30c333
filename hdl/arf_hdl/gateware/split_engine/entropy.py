"""The entropy that a test leaves, from a table of n log2 n."""

from itertools import pairwise
from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib.wiring import In, Out

from arf_hdl.constants import N_LOG_N
from arf_hdl.gateware.block import Block
from arf_hdl.gateware.layouts import Layouts, struct
from arf_hdl.gateware.parts.logic import pack, replace
from arf_hdl.gateware.parts.memory import rom
from arf_hdl.gateware.parts.pipeline import SETTLING, Pipeline
from arf_hdl.gateware.parts.sharing import Shared

ENTROPY_LATENCY = 5


def _running(m: Module, p: Pipeline, name: str, shape: Any, passes: int) -> tuple[Any, Any]:
    """A value for each pass, kept from class to class: what it was, and the signal that sets it.

    The values go round in a ring of registers, so no multiplexer picks among them. Final beats clear it.
    """
    new = Signal(shape, name=name)
    ring = [Signal(shape, name=f"{name}{n}") for n in range(passes)]
    with m.If(p.beat.valid):
        m.d.sync += [later.eq(earlier) for earlier, later in pairwise([new, *ring])]
    with m.If(p.beat.valid & p.beat.final):
        m.d.sync += ring[0].eq(0)
    return ring[-1], new


def shared_table() -> Shared:
    """A compact core's only copy of n log2 n."""

    def look_up(m: Module, weight: Value) -> Value:
        port = rom(m, "table", N_LOG_N.tolist()).read_port(domain=SETTLING)
        m.d.comb += port.addr.eq(weight)
        return port.data

    return Shared(look_up, int(N_LOG_N[-1]).bit_length())


def _terms(m: Module, sides: list[Value]) -> list[Value]:
    table = rom(m, "n_log_n", N_LOG_N.tolist())
    ports = [table.read_port() for _ in sides]
    m.d.comb += [port.addr.eq(weight) for port, weight in zip(ports, sides, strict=True)]
    return [port.data for port in ports]


def _entropy(m: Module, p: Pipeline, sides: list[Value], passes: int, table: Shared | None) -> Value:
    """From the weight on each side of a test to its entropy, which is there four clocks on."""
    terms = map(table, sides) if table else _terms(m, sides)
    first, *others = (p.registered("term", term) for term in terms)
    p.advance(2)
    p.terms = sum(others, first)
    p.advance()

    within_classes, new = _running(m, p, "within_classes", range(N_LOG_N[-1] * 2), passes)
    m.d.comb += new.eq(within_classes + p.terms)
    return p.terms - within_classes


class Entropy(Block):
    """Scores one test in each pass.

    `passed` is the weight of the beat's class that passed the test. `ENTROPY_LATENCY` clocks after a final
    beat, `score` has the test's entropy times the slot's weight, and the heaviest class on either side.
    """

    def __init__(self, layouts: Layouts, table: Shared | None = None) -> None:
        self._table = table
        super().__init__(layouts, beat=In(layouts.beat), passed=In(8), score=Out(layouts.score))

    def build(self, m: Module, p: Pipeline) -> None:
        passes = self.layouts.split_passes
        p.beat = self.beat
        so_far, new = _running(m, p, "left", self.layouts.slot_weight, passes)
        m.d.comb += new.eq(so_far + self.passed)
        p.left = Mux(p.beat.final, so_far, self.passed)
        p.right = (p.beat.total - p.left)[: len(p.left)]
        p.advance()

        p.left_label, p.right_label = self._heaviest(m, p, "left"), self._heaviest(m, p, "right")
        entropy = _entropy(m, p, [p.left, p.right], passes, self._table)
        score = {"entropy": entropy, "left": p.left_label, "right": p.right_label}
        m.d.comb += self.score.eq(p.registered("score", pack(self.layouts.score, score)))

    def _heaviest(self, m: Module, p: Pipeline, side: str) -> Value:
        layout = struct(weight=8, label=range(self.geometry.classes))
        so_far, new = _running(m, p, f"heaviest_{side}", layout, self.layouts.split_passes)
        this = pack(layout, {"weight": p[side], "label": p.beat.label})
        m.d.comb += new.eq(Mux(so_far.weight < this.weight, this, so_far))
        return so_far.label


class UnsplitEntropy(Block):
    """The leaf's own weighted `entropy`, from `ENTROPY_LATENCY` clocks after its first final beat."""

    def __init__(self, layouts: Layouts, table: Shared | None = None) -> None:
        self._table = table
        super().__init__(layouts, beat=In(layouts.beat), entropy=Out(layouts.score["entropy"].shape))

    def build(self, m: Module, p: Pipeline) -> None:
        p.beat = replace(self.beat, valid=self.beat.valid & (self.beat.number == 0))
        p.advance()
        entropy = _entropy(m, p, [p.beat.total], passes=1, table=self._table)
        with m.If(p.beat.valid & p.beat.final):
            m.d.sync += self.entropy.eq(entropy)
