"""The core that a design instantiates: the forest, with its reset and its steps."""

from amaranth import (
    ClockDomain,
    ClockSignal,
    DomainRenamer,
    EnableInserter,
    Module,
    Mux,
    ResetSignal,
    Signal,
    Value,
)
from amaranth.lib import wiring

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.forest import Forest, LaneFactory, forest_ports
from arf_hdl.gateware.lane import Lane, pipeline_length
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.stepping import Stepping
from arf_hdl.gateware.state_port.port import StatePort
from arf_hdl.spec import Spec


class ForestCore(Block):
    """An Adaptive Random Forest that predicts and learns.

    Each sample with `predict` set gives one result, in order. Results depend on the specification and
    the samples alone, never on stalls. After a reset of any length the core takes nothing while it clears
    its memories. `lane` makes each lane; the Verilog export uses it to share one module among them.

    With `statistics_banks`, the port `memory` has an AXI4 master for each bank.
    """

    def __init__(self, spec: Spec, *, lane: LaneFactory = Lane) -> None:
        self._lane = lane
        layouts = Layouts(spec)
        super().__init__(layouts, **forest_ports(layouts))

    def build(self, m: Module, p: Pipeline) -> None:
        # Pipeline registers have no reset, so the rest is held in reset until they have been flushed.
        countdown = Signal(range(_flush_clocks(self.layouts) + 1), init=_flush_clocks(self.layouts))
        flushing = Signal(init=1)
        m.d.sync += [countdown.eq(countdown - countdown.any()), flushing.eq(countdown.any())]
        m.domains.flushed = ClockDomain(local=True)
        m.d.comb += [ClockSignal("flushed").eq(ClockSignal()), ResetSignal("flushed").eq(flushing)]

        forest = Forest(self.layouts, self._lane)
        shown = self if p.compact else forest
        m.d.comb += [
            forest.samples.payload.eq(self.samples.payload),
            forest.state_requests.payload.eq(self.state_requests.payload),
            # An empty queue shows whatever its memory held at power-up.
            self.results.payload.eq(Mux(shown.results.valid, forest.results.payload, 0)),
            self.state_replies.payload.eq(Mux(shown.state_replies.valid, forest.state_replies.payload, 0)),
        ]
        if p.compact:
            self._join_in_steps(m, forest, flushing)
        else:
            self._join(m, forest, flushing)

    def _join_in_steps(self, m: Module, forest: Forest, flushing: Value) -> None:
        stepping = Stepping(m, self.timing.step_clocks, flushing)
        m.submodules.forest = DomainRenamer("flushed")(EnableInserter(stepping.step)(forest))
        stepping.enter(self.samples, forest.samples)
        stepping.enter(self.state_requests, forest.state_requests)
        stepping.leave(forest.results, self.results)
        stepping.leave(forest.state_replies, self.state_replies)

    def _join(self, m: Module, forest: Forest, flushing: Value) -> None:
        m.submodules.forest = DomainRenamer("flushed")(forest)
        if self.layouts.external:
            wiring.connect(m, forest.memory, wiring.flipped(self.memory))
        for source, sink in (
            (self.samples, forest.samples),
            (forest.results, self.results),
            (self.state_requests, forest.state_requests),
            (forest.state_replies, self.state_replies),
        ):
            m.d.comb += [
                sink.valid.eq(source.valid & ~flushing),
                source.ready.eq(sink.ready & ~flushing),
            ]


def _flush_clocks(layouts: Layouts) -> int:
    """Covers a lane, and then the split engine or the vote collection."""
    return pipeline_length(layouts.timing) + 48


def reset_clocks(layouts: Layouts) -> int:
    """From the end of a reset until the core takes samples, give or take a few."""
    return _flush_clocks(layouts) + StatePort.clearing_clocks(layouts) * layouts.timing.step_clocks
