"""The core behind AXI4-Stream ports."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, ClockDomain, Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.axi.axi4 import joined_pins, pin_ports
from arf_hdl.gateware.core import ForestCore
from arf_hdl.gateware.external.interface import memory_pins
from arf_hdl.wire import Widths, Wire, beat_bytes

SAMPLE_STREAMS, STATE_STREAMS = ("s_axis", "m_axis"), ("s_state", "m_state")


def _payloads(wire: Wire) -> dict[str, Widths]:
    payloads = wire.sample, wire.result, wire.state_request, wire.state_reply
    return dict(zip(SAMPLE_STREAMS + STATE_STREAMS, payloads, strict=True))


def stream_ports(wire: Wire, streams: Sequence[str]) -> dict[str, wiring.Member]:
    ports = {}
    for name in streams:
        forward, backward = (In, Out) if name.startswith("s_") else (Out, In)
        ports[f"{name}_tdata"] = forward(8 * beat_bytes(_payloads(wire)[name]))
        ports[f"{name}_tvalid"] = forward(1)
        ports[f"{name}_tready"] = backward(1)
        if name in SAMPLE_STREAMS:
            ports[f"{name}_tlast"] = forward(1)
    return ports


class StreamCore(wiring.Component):
    """Gives a core the usual signal names, a clock `aclk`, and a synchronous reset `aresetn`.

    It adds only wires, so latency, throughput and back-pressure are the core's.
    """

    def __init__(self, core: ForestCore) -> None:
        self._core = core
        ports = {"aclk": In(1), "aresetn": In(1)}
        ports |= stream_ports(core.layouts.wire, SAMPLE_STREAMS + STATE_STREAMS)
        self._memory = memory_pins(core.memory) if "memory" in core.signature.members else {}
        super().__init__(ports | pin_ports(self._memory))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.domains.sync = sync = ClockDomain()
        m.d.comb += [sync.clk.eq(self.aclk), sync.rst.eq(~self.aresetn)]
        m.submodules.core = core = self._core
        m.d.comb += joined_pins(self, self._memory)
        streams = core.samples, core.results, core.state_requests, core.state_replies
        for (name, widths), inner in zip(_payloads(core.layouts.wire).items(), streams, strict=True):
            data, valid, ready = (getattr(self, f"{name}_t{signal}") for signal in ("data", "valid", "ready"))
            pairs = [
                (data, Cat(inner.payload[field] for field in widths)),
                (valid, inner.valid),
                (inner.ready, ready),
            ]
            if name in SAMPLE_STREAMS:
                pairs.append((getattr(self, f"{name}_tlast"), inner.payload.last))
            m.d.comb += [b.eq(a) if name.startswith("s_") else a.eq(b) for a, b in pairs]
        return m
