"""A core whose four streams pause at random, inside the Verilog so that the compiled loop can drive it."""

from pathlib import Path

from amaranth import Module, Signal
from amaranth.lib import wiring

from arf_hdl.export.verilog import wrapped_verilog
from arf_hdl.gateware.training.bagging import step_word
from arf_hdl.gateware.wrappers.stream_core import StreamCore
from arf_sim import memory, rtl


class Stalling(wiring.Component):
    """Each stream goes through spells of no pauses, of short ones, and of long ones."""

    def __init__(self, core):
        self._core, self.layouts = memory.with_memory(core), core.layouts
        super().__init__(dict(self._core.signature.members))

    def elaborate(self, platform):
        m = Module()
        m.submodules.core = self._core
        for seed, name in enumerate(self.signature.members, 1):
            source, sink = getattr(self, name), getattr(self._core, name)
            if self.signature.members[name].flow == wiring.Out:
                source, sink = sink, source
            noise, spell, passing = Signal(32, init=0x9E3779B9 * seed % 2**32), Signal(2), Signal()
            m.d.sync += noise.eq(step_word(noise))
            with m.If(noise[:8] == 0):
                m.d.sync += spell.eq(noise[8:])
            with m.If(~sink.valid | sink.ready):  # an offer is never withdrawn
                m.d.sync += passing.eq(~spell[1] | noise[10] & (spell[0] | (noise[11:18] == 0)))
            m.d.comb += [
                sink.payload.eq(source.payload),
                sink.valid.eq(source.valid & passing),
                source.ready.eq(sink.ready & passing),
            ]
        return m


def add_stalls(monkeypatch):
    """To every `rtl` backend from now on."""
    monkeypatch.setattr(
        rtl, "simulated_key", lambda spec: memory.simulated_key(spec) + Path(__file__).read_text()
    )
    monkeypatch.setattr(
        rtl,
        "simulated_verilog",
        lambda spec: wrapped_verilog(spec, lambda core: StreamCore(Stalling(core)), "arf_core"),
    )
