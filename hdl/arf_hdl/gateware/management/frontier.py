"""How far landing has come."""

from amaranth import Cat, Module, Signal
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import outstanding


class Frontier(Block):
    """`stamp` is the oldest sample whose decisions have not all landed, and `advance` moves on from it.

    `passed` says that this sample has left the pipeline. `ahead` says that the next sample to `begin` is at
    most `delay` beyond it. After a reset the stamp is `placed` by the first sample, from its `now`: the
    state port may have changed the clock. Every output follows its inputs by one clock.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            begin=In(1),
            now=In(layouts.stamp),
            retired=In(1),
            advance=In(1),
            stamp=Out(layouts.stamp),
            placed=Out(1),
            passed=Out(1),
            ahead=Out(1, init=1),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        delay = self.geometry.delay
        credit = Signal(range(delay + 2), init=1)
        with m.If(self.begin ^ self.advance):
            m.d.sync += [
                credit.eq(credit + Cat(1, self.begin).as_signed()),
                self.ahead.eq(self.advance | (credit != 1)),
            ]
        retired = outstanding(m, "retired", delay + 1, self.retired, self.advance, init=delay)
        m.d.comb += self.passed.eq(retired.any())
        with m.If(~self.placed):
            m.d.sync += [self.stamp.eq(self.now - delay), self.placed.eq(self.begin)]
        with m.Elif(self.advance):
            m.d.sync += self.stamp.eq(self.stamp + 1)
