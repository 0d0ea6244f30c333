"""The core behind AXI4-Stream ports."""

from typing import Any

from amaranth import Cat, ClockDomain, Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.axi.axi4 import joined_pins, pin_ports
from arf_hdl.gateware.core import ForestCore
from arf_hdl.gateware.external.interface import memory_pins
from arf_hdl.wire import beat_bytes


class StreamCore(wiring.Component):
    """Gives a core the usual signal names, a clock `aclk`, and a synchronous reset `aresetn`."""

    def __init__(self, core: ForestCore) -> None:
        self._core = core
        wire = core.layouts.wire
        self._streams = {
            "s_axis": (core.samples, wire.sample),
            "m_axis": (core.results, wire.result),
            "s_state": (core.state_requests, wire.state_request),
            "m_state": (core.state_replies, wire.state_reply),
        }
        ports = {"aclk": In(1), "aresetn": In(1)}
        for name, (_, widths) in self._streams.items():
            forward, backward = (In, Out) if name.startswith("s_") else (Out, In)
            ports[f"{name}_tdata"] = forward(8 * beat_bytes(widths))
            ports[f"{name}_tvalid"] = forward(1)
            ports[f"{name}_tready"] = backward(1)
            if name.endswith("axis"):
                ports[f"{name}_tlast"] = forward(1)
        self._memory = memory_pins(core.memory) if "memory" in core.signature.members else {}
        super().__init__(ports | pin_ports(self._memory))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.domains.sync = sync = ClockDomain()
        m.d.comb += [sync.clk.eq(self.aclk), sync.rst.eq(~self.aresetn)]
        m.submodules.core = self._core
        m.d.comb += joined_pins(self, self._memory)
        for name, (inner, widths) in self._streams.items():
            data, valid, ready = (getattr(self, f"{name}_t{signal}") for signal in ("data", "valid", "ready"))
            pairs = [
                (data, Cat(inner.payload[field] for field in widths)),
                (valid, inner.valid),
                (inner.ready, ready),
            ]
            if name.endswith("axis"):
                pairs.append((getattr(self, f"{name}_tlast"), inner.payload.last))
            m.d.comb += [b.eq(a) if name.startswith("s_") else a.eq(b) for a, b in pairs]
        return m
