"""The kernel beside a slow memory, behind two pairs of streams that the compiled Verilator loop drives."""

from pathlib import Path

import numpy as np
from amaranth import ClockDomain, DomainRenamer, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from arf_boards.alveo.interface import BEAT_BITS, BEAT_BYTES, CONTROL_PORT, MEMORY_PORT
from arf_boards.alveo.kernel import Kernel
from arf_hdl.export.verilog import lane_module, wrapped_verilog
from arf_hdl.gateware.axi.axi4 import bus_pins, joined_pins
from arf_hdl.gateware.parts.queue import outstanding, queue
from arf_hdl.state.banks import bank_port
from arf_sim.memory import SlowBank, simulated_key
from arf_sim.verilated import VerilatedDesign
from arf_sim.verilated.library import MANY_INSTANCES
from boards.alveo.keys import kernel_key

LATENCY = 100  # from a read's address to its first beat, and from a write's last beat to its response
BASE = 0x40_0000_0000  # of the memory, so that the upper half of a pointer counts. All else is a bus error.
DECERR = 0b11
READ, WRITE, RESET = range(3)
REGISTER_ACCESS = np.dtype([("data", "<u4"), ("address", "<u2"), ("kind", "u1")])
MEMORY_ACCESS = np.dtype([("data", "u1", BEAT_BYTES), ("row", "<u4"), ("kind", "u1")])
BURST = data.StructLayout({"row": 32, "len": 8, "bad": 1, "due": 32})


def bank_base(number):
    return BASE + (number + 1 << 32)


class Pins:
    def __init__(self, component, prefix):
        self._component, self._prefix = component, prefix

    def __getattr__(self, name):
        return getattr(self._component, self._prefix + name)


def fields(dtype, value):
    return data.StructLayout({name: 8 * dtype[name].itemsize for name in dtype.names})(value)


class Card(wiring.Component):
    def __init__(self, core, memory_bytes):
        self._kernel, self._rows = Kernel(core), memory_bytes // BEAT_BYTES
        self._banks = core.layouts.banks
        ports = {"aclk": In(1), "aresetn": In(1)}
        for name, access, reply in (("control", REGISTER_ACCESS, 32), ("memory", MEMORY_ACCESS, BEAT_BITS)):
            ports |= {f"s_{name}_tdata": In(8 * access.itemsize), f"m_{name}_tdata": Out(reply)}
            ports |= {f"s_{name}_tvalid": In(1), f"s_{name}_tready": Out(1)}
            ports |= {f"m_{name}_tvalid": Out(1), f"m_{name}_tready": In(1)}
        super().__init__(ports)

    def elaborate(self, platform):
        m = Module()
        m.domains.card = card = ClockDomain(local=True)  # the kernel has a `sync` of its own
        m.d.comb += [card.clk.eq(self.aclk), card.rst.eq(~self.aresetn), self._kernel.ap_clk.eq(self.aclk)]
        m.submodules.kernel = self._kernel
        m.submodules.platform = DomainRenamer("card")(self._platform())
        return m

    def _platform(self):
        m = Module()
        m.submodules.memory = memory = Memory(shape=BEAT_BITS, depth=self._rows, init=[])
        now, axi = Signal(32), Pins(self._kernel, f"{MEMORY_PORT}_")
        m.d.sync += now.eq(now + 1)
        self._registers(m, Pins(self._kernel, f"{CONTROL_PORT}_"))
        self._host_memory(m, memory)
        self._reads(m, axi, memory.read_port(domain="comb"), now)
        self._writes(m, axi, memory.write_port(), now)
        for number in range(self._banks.count):
            m.submodules[f"bank{number}"] = bank = SlowBank(self._banks.bank_bytes, bank_base(number))
            m.d.comb += joined_pins(self._kernel, bus_pins(f"{bank_port(number)}_", bank.port.axi))
        return m

    def _registers(self, m, axi):
        """The bridge takes a write's address and data together, and the loop is always ready for a reply."""
        access, valid = fields(REGISTER_ACCESS, self.s_control_tdata), self.s_control_tvalid
        writing, resetting = valid & (access.kind == WRITE), valid & (access.kind == RESET)
        m.d.comb += [
            self._kernel.ap_rst_n.eq(self.aresetn & ~resetting),
            *(signal.eq(access.address) for signal in (axi.awaddr, axi.araddr)),
            *(signal.eq(writing) for signal in (axi.awvalid, axi.wvalid)),
            *(signal.eq(-1) for signal in (axi.wstrb, axi.bready, axi.rready)),
            axi.wdata.eq(access.data),
            axi.arvalid.eq(valid & (access.kind == READ)),
            self.s_control_tready.eq(axi.awready | axi.arready | resetting),
            self.m_control_tvalid.eq(axi.bvalid | axi.rvalid | resetting),
            self.m_control_tdata.eq(axi.rdata),
        ]

    def _host_memory(self, m, memory):
        access, valid = fields(MEMORY_ACCESS, self.s_memory_tdata), self.s_memory_tvalid
        read, write = memory.read_port(domain="comb"), memory.write_port()
        m.d.comb += [
            read.addr.eq(access.row),
            write.addr.eq(access.row),
            write.data.eq(access.data),
            write.en.eq(valid & (access.kind == WRITE)),
            self.s_memory_tready.eq(1),
            self.m_memory_tvalid.eq(valid),
            self.m_memory_tdata.eq(read.data),
        ]

    def _bursts(self, m, name, channel, now):
        burst, taken = Signal(BURST, name=f"{name}_burst"), channel.valid & channel.ready
        bursts = queue(m, name, 16, taken, burst)
        offset = (channel.addr - BASE)[:64] // BEAT_BYTES
        m.d.comb += [
            channel.ready.eq(outstanding(m, f"{name}_level", 16, taken, bursts.valid & bursts.ready) < 16),
            burst.row.eq(offset),
            burst.len.eq(channel.len),
            burst.bad.eq(offset + channel.len >= self._rows),
            burst.due.eq(now + LATENCY),
        ]
        return bursts

    def _reads(self, m, axi, port, now):
        bursts, beat = self._bursts(m, "reads", Pins(axi, "ar"), now), Signal(8)
        m.d.comb += [
            port.addr.eq(bursts.payload.row + beat),
            axi.rvalid.eq(bursts.valid & (now >= bursts.payload.due)),
            axi.rdata.eq(Mux(bursts.payload.bad, -1, port.data)),
            axi.rresp.eq(Mux(bursts.payload.bad, DECERR, 0)),
            axi.rlast.eq(beat == bursts.payload.len),
        ]
        with m.If(axi.rvalid & axi.rready):
            m.d.sync += beat.eq(Mux(axi.rlast, 0, beat + 1))
            m.d.comb += bursts.ready.eq(axi.rlast)

    def _writes(self, m, axi, port, now):
        bursts, beat, written = self._bursts(m, "writes", Pins(axi, "aw"), now), Signal(8), Signal(BURST)
        responses = queue(m, "responses", 2 * LATENCY, bursts.ready, written)
        m.d.comb += [
            axi.wready.eq(bursts.valid),
            port.addr.eq(bursts.payload.row + beat),
            port.data.eq(axi.wdata),
            written.bad.eq(bursts.payload.bad),
            written.due.eq(now + LATENCY),
            axi.bvalid.eq(responses.valid & (now >= responses.payload.due)),
            axi.bresp.eq(Mux(responses.payload.bad, DECERR, 0)),
            responses.ready.eq(axi.bvalid & axi.bready),
        ]
        with m.If(axi.wvalid & axi.wready):
            m.d.sync += beat.eq(Mux(axi.wlast, 0, beat + 1))
            m.d.comb += [port.en.eq(~bursts.payload.bad), bursts.ready.eq(axi.wlast)]


class SimulatedCard:
    """The card's registers and memory, as XRT's driver reaches them. Any access lets the kernel run."""

    def __init__(self, spec, memory_bytes):
        self.memory_bytes = memory_bytes
        self._design = VerilatedDesign(
            repr((kernel_key(spec), simulated_key(spec), memory_bytes, Path(__file__).read_text())),
            lambda: wrapped_verilog(spec, lambda core: Card(core, memory_bytes), "card"),
            top="card",
            channels=("control", "memory"),
            repeated=lane_module() if spec.hardware.lanes >= MANY_INSTANCES else None,
        )

    @property
    def cycles(self):
        return self._design.cycles

    def reset(self):
        self.registers(RESET, [0] * 4)

    def registers(self, kind, addresses, words=0):
        accesses = np.zeros(len(addresses), REGISTER_ACCESS)
        accesses["kind"], accesses["address"], accesses["data"] = kind, addresses, words
        return self._exchange("control", accesses, 4).view("<u4").ravel()

    def memory(self, kind, offset, contents):
        accesses = np.zeros(len(contents) // BEAT_BYTES, MEMORY_ACCESS)
        accesses["kind"], accesses["row"] = kind, offset // BEAT_BYTES + np.arange(len(accesses))
        accesses["data"] = contents.reshape(-1, BEAT_BYTES)
        return self._exchange("memory", accesses, BEAT_BYTES).ravel()

    def _exchange(self, channel, accesses, reply_bytes):
        beats = accesses.view(np.uint8).reshape(len(accesses), -1)
        return self._design.exchange(channel, beats, len(beats), reply_bytes)
