"""A slow memory, for simulating a core whose statistics are external."""

from pathlib import Path
from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In

from arf_hdl.export.verilog import design_key, wrapped_verilog
from arf_hdl.gateware import ForestCore
from arf_hdl.gateware.axi.axi4 import joined_pins, pin_ports
from arf_hdl.gateware.external.interface import BANK, each_bank, memory_pins, memory_signature
from arf_hdl.gateware.layouts import struct
from arf_hdl.gateware.parts.logic import pack
from arf_hdl.gateware.parts.queue import queue
from arf_hdl.gateware.wrappers.stream_core import StreamCore
from arf_hdl.geometry import index_bits
from arf_hdl.spec import Spec
from arf_hdl.state.banks import BEAT_BITS, BEAT_BYTES, WINDOW, Banks

LATENCY = 100  # clocks from a read's address to its first beat, and from a write's last beat to its response
_DECERR = 0b11
_CLOCK_BITS = 16


class SlowBank(wiring.Component):
    """An AXI4 slave of `size` bytes from `base` on, which moves a beat a clock each way.

    A read sees the memory as it is when the read begins, and a write changes it only with its response. So a
    master that relies on more order than AXI gives gets stale data.
    """

    def __init__(self, size: int, base: int) -> None:
        self._beats, self._base = size // BEAT_BYTES, base
        super().__init__({"port": In(BANK)})

    def elaborate(self, platform: Any) -> Module:
        m, axi = Module(), self.port.axi
        m.submodules.contents = contents = Memory(shape=BEAT_BITS, depth=self._beats, init=[])
        read, write = contents.read_port(domain="comb"), contents.write_port()
        self._now = Signal(_CLOCK_BITS)
        m.d.sync += self._now.eq(self._now + 1)
        m.d.comb += self.port.base.eq(self._base)

        reading = self._beats_of(m, "reading", axi.ar)
        found = self._delayed(m, "found", reading.valid, reading.payload, read.data)
        m.d.comb += [
            reading.ready.eq(1),
            read.addr.eq(reading.payload.place),
            axi.r.valid.eq(found.valid),
            Cat(axi.r.data, axi.r.last).eq(Cat(found.payload.data, found.payload.beat.last)),
            axi.r.resp.eq(_DECERR * found.payload.beat.outside),
            found.ready.eq(axi.r.ready),
        ]

        writing = self._beats_of(m, "writing", axi.aw)
        given = self._delayed(m, "given", axi.w.valid & axi.w.ready, writing.payload, axi.w.data)
        beat = given.payload.beat
        m.d.comb += [
            axi.w.ready.eq(writing.valid),
            writing.ready.eq(axi.w.valid),
            write.en.eq(given.valid & ~beat.outside),
            write.addr.eq(beat.place),
            write.data.eq(given.payload.data),
            axi.b.valid.eq(given.valid & beat.last),
            axi.b.resp.eq(_DECERR * beat.outside),
            given.ready.eq(axi.b.ready | ~beat.last),
        ]
        return m

    def _beats_of(self, m: Module, name: str, channel: Any) -> stream.Interface:
        """Takes a burst with its last beat."""
        layout = struct(place=range(self._beats), last=1, outside=1)
        beats, number = stream.Signature(layout).create(path=(name,)), Signal(8, name=f"{name}_number")
        place = (channel.addr - self.port.base)[index_bits(BEAT_BYTES) : 64] + number
        beat = {"place": place, "last": number == channel.len, "outside": place >= self._beats}
        m.d.comb += [
            beats.valid.eq(channel.valid),
            beats.payload.eq(pack(layout, beat)),
            channel.ready.eq(beats.ready & beats.payload.last),
        ]
        with m.If(beats.valid & beats.ready):
            m.d.sync += number.eq((number + 1) * ~beats.payload.last)
        return beats

    def _delayed(self, m: Module, name: str, push: Value, beat: data.View, bits: Value) -> stream.Interface:
        layout = struct(beat=beat.shape(), data=BEAT_BITS, time=_CLOCK_BITS)
        waiting = queue(m, name, WINDOW, push, pack(layout, {"beat": beat, "data": bits, "time": self._now}))
        due = stream.Signature(layout).create(path=(f"{name}_due",))
        m.d.comb += [
            due.valid.eq(waiting.valid & ((self._now - waiting.payload.time)[:_CLOCK_BITS] >= LATENCY)),
            due.payload.eq(waiting.payload),
            waiting.ready.eq(due.valid & due.ready),
        ]
        return due


class SlowMemory(wiring.Component):
    """All the banks of a core, behind the ports of its Verilog with their directions reversed."""

    def __init__(self, banks: Banks) -> None:
        self._size = banks.bank_bytes
        self.memory = memory_signature(banks.count).flip().create()
        self._pins = memory_pins(self.memory)
        super().__init__(pin_ports(self._pins))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.d.comb += joined_pins(self, self._pins)
        _add_banks(m, wiring.flipped(self.memory), self._size)
        return m


class _WithMemory(wiring.Component):
    """Has the ports of a core that needs no memory."""

    def __init__(self, core: ForestCore) -> None:
        self._core, self.layouts = core, core.layouts
        super().__init__(
            {name: member for name, member in core.signature.members.items() if name != "memory"}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.core = core = self._core
        for name in self.signature.members:
            wiring.connect(m, getattr(core, name), wiring.flipped(getattr(self, name)))
        _add_banks(m, core.memory, self.layouts.banks.bank_bytes)
        return m


def _add_banks(m: Module, memory: Any, size: int) -> None:
    for number, port in enumerate(each_bank(memory.banks)):
        m.submodules[f"bank{number}"] = bank = SlowBank(size, base=number << 32)
        wiring.connect(m, port, bank.port)


def with_memory(core: ForestCore) -> Any:
    return _WithMemory(core) if core.layouts.external else core


def simulated_verilog(spec: Spec) -> str:
    """The module `arf_core`, with any external memory inside it."""
    return wrapped_verilog(spec, lambda core: StreamCore(with_memory(core)), "arf_core")


def simulated_key(spec: Spec) -> str:
    """Changes whenever `simulated_verilog` would."""
    return design_key(spec) + Path(__file__).read_text() * bool(spec.hardware.statistics_banks)
