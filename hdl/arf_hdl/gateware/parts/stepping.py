"""The steps of a compact core, and the streams that cross between them and the clock."""

from amaranth import ClockDomain, ClockSignal, Module, Signal, Value
from amaranth.lib import stream

from arf_hdl.gateware.parts.pipeline import SETTLING


class Stepping:
    """`step` is high in the last of every `clocks` clocks, and throughout `flushing`.

    Registers and write ports wait for it. The domain `SETTLING` does not. In Amaranth's simulator a
    derived clock comes a moment late, so what the registers of `sync` tell its domain must pass a wire.
    """

    def __init__(self, m: Module, clocks: int, flushing: Value) -> None:
        if clocks < 2:
            raise ValueError(f"a step must have at least 2 clocks, not {clocks}")
        self._m, self._flushing = m, flushing
        m.domains += ClockDomain(SETTLING, local=True, reset_less=True)
        m.d.comb += ClockSignal(SETTLING).eq(ClockSignal())
        self.step, elapsed = Signal(name="step", init=1), Signal(range(clocks))
        register = Signal(name="", init=1)
        m.d.comb += self.step.eq(register)
        m.d.sync += [elapsed.eq(elapsed + 1), register.eq(flushing | (elapsed == clocks - 2))]
        with m.If(self.step):
            m.d.sync += elapsed.eq(0)

    def enter(self, outer: stream.Interface, inner: stream.Interface) -> None:
        """An item is offered from the start of a step, so that all that depends on it settles."""
        m = self._m
        m.d.comb += outer.ready.eq(self.step & inner.valid & inner.ready & ~self._flushing)
        waiting = self._wire(outer.valid & ~outer.ready)
        with m.If(self.step):
            m.d.flushed += inner.valid.eq(waiting)

    def leave(self, inner: stream.Interface, outer: stream.Interface) -> None:
        """An item is shown once it has had a step to settle, and is given up in the step that sends it."""
        m, shown = self._m, Signal(name="shown")
        m.d.comb += outer.valid.eq(shown & ~self._flushing)
        with m.If(self.step):
            m.d.flushed += [shown.eq(inner.valid & ~inner.ready), inner.ready.eq(0)]
        with m.If(self._wire(shown & outer.ready)):
            m.d.flushed += [shown.eq(0), inner.ready.eq(1)]

    def _wire(self, value: Value) -> Signal:
        wire = Signal(name="")
        self._m.d.comb += wire.eq(value)
        return wire
