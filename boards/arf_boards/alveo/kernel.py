"""The top level of the kernel, with the port names from which Vivado infers its interfaces."""

from typing import Any

from amaranth import ClockDomain, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from arf_boards.alveo.bursts import READ_CHANNELS, WRITE_CHANNELS
from arf_boards.alveo.control import Control
from arf_boards.alveo.interface import CLOCK, CONTROL_PORT, INTERRUPT, KERNEL, MEMORY_PORT, RESET
from arf_boards.alveo.sequencer import Sequencer
from arf_hdl.errors import ArfError
from arf_hdl.export.verilog import wrapped_verilog
from arf_hdl.gateware import ForestCore
from arf_hdl.gateware.axi.axi4 import bus_pins, joined_pins, pin_ports
from arf_hdl.gateware.external.interface import master_pins
from arf_hdl.spec import Spec


class Kernel(wiring.Component):
    """A core as a Vitis RTL kernel. Its reset is synchronous and active low, and erases the forest."""

    def __init__(self, core: ForestCore) -> None:
        self._control, self._sequencer = Control(core.layouts.banks.count), Sequencer(core)
        self._pins = {INTERRUPT: (Out(1), self._control.interrupt)}
        self._pins |= bus_pins(f"{CONTROL_PORT}_", self._control.axi)
        for channel in READ_CHANNELS | WRITE_CHANNELS:
            self._pins |= bus_pins(f"{MEMORY_PORT}_{channel}", getattr(self._sequencer, channel))
        if core.layouts.external:
            self._pins |= master_pins(core.memory.banks)
        super().__init__({CLOCK: In(1), RESET: In(1)} | pin_ports(self._pins))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.domains.sync = sync = ClockDomain(local=True)
        # The platform's reset comes from afar, so it passes a register.
        resetting = Signal(init=1, reset_less=True)
        m.d.sync += resetting.eq(~getattr(self, RESET))
        m.d.comb += [sync.clk.eq(getattr(self, CLOCK)), sync.rst.eq(resetting)]

        m.submodules.control = control = self._control
        m.submodules.sequencer = sequencer = self._sequencer
        m.d.comb += [
            sequencer.arguments.eq(control.arguments),
            sequencer.start.eq(control.start),
            control.finished.eq(sequencer.finished),
        ]
        m.d.comb += joined_pins(self, self._pins)
        return m


def kernel_verilog(spec: Spec) -> str:
    """The module `KERNEL`, and all that it needs."""
    if spec.hardware.is_compact:  # it is ready only for a sample on offer, so a reset call would never end
        raise ArfError("an Alveo kernel cannot hold a compact core; set queue to 2 or more")
    return wrapped_verilog(spec, Kernel, KERNEL)
