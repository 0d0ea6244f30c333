"""The exported core, with the control block on its state port."""

from typing import Any

from amaranth import ClockDomain, Instance, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.control_registers import ADDRESS_BITS
from arf_hdl.gateware.axi.lite import AxiLiteSignature
from arf_hdl.gateware.control_block import ControlBlock
from arf_hdl.gateware.external.interface import memory_ports
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.wrappers.stream_core import SAMPLE_STREAMS, stream_ports
from arf_hdl.wire import Wire, beat_bytes


def controlled_core_ports(wire: Wire) -> dict[str, wiring.Member]:
    ports = {"aclk": In(1), "aresetn": In(1)} | stream_ports(wire, SAMPLE_STREAMS)
    slave = AxiLiteSignature(ADDRESS_BITS).members.flip()
    ports |= {f"s_axi_{name}": member for name, member in slave.items()}
    return ports | memory_ports(wire.geometry.spec.hardware.statistics_banks)


class ControlledCore(wiring.Component):
    """The streams of the Verilog module `core_module`, a `StreamCore`, with no added latency; and `s_axi`.

    It instantiates that module by name, so that the forest is exported only once.
    """

    def __init__(self, layouts: Layouts, core_module: str) -> None:
        self._layouts, self._core_module = layouts, core_module
        super().__init__(controlled_core_ports(layouts.wire))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.domains.sync = sync = ClockDomain()
        m.d.comb += [sync.clk.eq(self.aclk), sync.rst.eq(~self.aresetn)]
        m.submodules.control = control = ControlBlock(self._layouts)
        for name, member in AxiLiteSignature(ADDRESS_BITS).members.items():
            outer, inner = getattr(self, f"s_axi_{name}"), getattr(control.axi, name)
            m.d.comb += inner.eq(outer) if member.flow == Out else outer.eq(inner)

        request = Signal(8 * beat_bytes(self._layouts.wire.state_request))
        m.d.comb += [
            request.eq(control.state_requests.payload),
            self.s_axis_tready.eq(control.core_ready & control.admitting),
            control.sample_taken.eq(self.s_axis_tvalid & self.s_axis_tready),
            control.result_given.eq(self.m_axis_tvalid & self.m_axis_tready),
        ]
        memory = memory_ports(self._layouts.banks.count)
        if memory:
            m.d.comb += control.core_idle.eq(self.stats_idle)
        m.submodules.core = Instance(
            self._core_module,
            *(("i" if port.flow == In else "o", name, getattr(self, name)) for name, port in memory.items()),
            i_aclk=self.aclk,
            i_aresetn=self.aresetn & ~control.core_reset,
            i_s_axis_tdata=self.s_axis_tdata,
            i_s_axis_tvalid=self.s_axis_tvalid & control.admitting,
            o_s_axis_tready=control.core_ready,
            i_s_axis_tlast=self.s_axis_tlast,
            o_m_axis_tdata=self.m_axis_tdata,
            o_m_axis_tvalid=self.m_axis_tvalid,
            i_m_axis_tready=self.m_axis_tready,
            o_m_axis_tlast=self.m_axis_tlast,
            i_s_state_tdata=request,
            i_s_state_tvalid=control.state_requests.valid,
            o_s_state_tready=control.state_requests.ready,
            o_m_state_tdata=control.state_replies.payload.as_value(),
            o_m_state_tvalid=control.state_replies.valid,
            i_m_state_tready=control.state_replies.ready,
        )
        return m
