import pytest
from amaranth import ClockDomain, ClockSignal, Const, Module, Signal
from amaranth.lib import stream

from arf_hdl.gateware.parts.stepping import Stepping
from hdl.gateware.harness import Bench


@pytest.mark.parametrize("clocks", [2, 5])
def test_a_reader_whose_ready_is_a_register_gets_every_item_once(clocks):
    m, inner, outer = Module(), stream.Signature(8).create(), stream.Signature(8).create()
    m.domains.flushed = ClockDomain(local=True)
    m.d.comb += [ClockSignal("flushed").eq(ClockSignal()), inner.valid.eq(1)]
    stepping, pattern = Stepping(m, clocks, Const(0)), Signal(7, init=0b0010011)
    stepping.leave(inner, outer)
    with m.If(stepping.step & inner.ready):
        m.d.flushed += inner.payload.eq(inner.payload + 1)
    m.d.sync += [pattern.eq(pattern.rotate_left(1)), outer.ready.eq(pattern[0])]

    bench, received = Bench(m), []
    for _ in range(30 * clocks):
        if bench.get(outer.valid & outer.ready):
            received.append(bench.get(inner.payload))
        bench.tick()
    assert len(received) > 7
    assert received == list(range(len(received)))


def test_a_step_needs_two_clocks():
    with pytest.raises(ValueError, match="at least 2 clocks, not 1"):
        Stepping(Bench(Module()).dut, 1, Const(0))
