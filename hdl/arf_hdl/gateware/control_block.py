"""The AXI4-Lite block through which a processor identifies, resets, watches and loads a core."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.control_registers import (
    ADDRESS_BITS,
    STATE_ADDRESS,
    Control,
    Register,
    Status,
    identity_registers,
)
from arf_hdl.gateware.axi.lite import DATA_BYTES, AxiLiteBridge, AxiLiteSignature, strobed
from arf_hdl.gateware.core import reset_clocks
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import pack, select
from arf_hdl.geometry import index_bits
from arf_hdl.state.counters import COUNTER_BITS, Activity


class ControlBlock(wiring.Component):
    """Serves the registers of `control_registers`, and owns the core's state port.

    `core_reset` is high for one clock. Samples may reach the core while `admitting` is high. `core_ready` is
    the `ready` of the core's samples; `sample_taken` and `result_given` mark the transfers that are counted.
    The state and the cycle counters stall the bus until the core answers. An address with no register, a
    write to one that is read-only, and a write to part of `STATE_DATA` are errors, and change nothing.
    With external statistics, a reset stalls the bus until `core_idle`, so that it cuts no transaction short.
    A compact core may still take a sample within two steps of `HOLD`.
    """

    def __init__(self, layouts: Layouts) -> None:
        self._layouts = layouts
        super().__init__(
            {
                "axi": In(AxiLiteSignature(ADDRESS_BITS)),
                "state_requests": Out(stream.Signature(layouts.state_request)),
                "state_replies": In(stream.Signature(layouts.state_reply)),
                "core_reset": Out(1),
                "admitting": Out(1),
                "core_ready": In(1),
                "sample_taken": In(1),
                "result_given": In(1),
                **({"core_idle": In(1)} if layouts.external else {}),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.bridge = bridge = AxiLiteBridge(ADDRESS_BITS)
        wiring.connect(m, wiring.flipped(self.axi), bridge.axi)
        bus, widths = bridge.registers, self._layouts.state.address_widths

        hold, ready = Signal(), Signal()
        samples, results = Signal(COUNTER_BITS), Signal(COUNTER_BITS)
        place = {field: Signal(widths[field], name=field) for field in STATE_ADDRESS}
        cleared, letting_in = self.core_ready, ~hold
        if self._layouts.timing.compact:
            # Such a core is ready only as it takes a sample, on which it decided a step before.
            cleared, letting_in = cleared | self._reset_is_over(m), letting_in | self.core_ready
        m.d.comb += self.admitting.eq(letting_in & ~self.core_reset)
        m.d.sync += [
            self.core_reset.eq(0),
            ready.eq(~self.core_reset & (ready | cleared)),
            samples.eq(Mux(self.core_reset, 0, samples + self.sample_taken)),
            results.eq(Mux(self.core_reset, 0, results + self.result_given)),
        ]
        read_only = {
            **identity_registers(self._layouts.geometry.spec),
            Register.STATUS: Mux(ready, Status.READY.value, 0),
            Register.SAMPLES: samples,
            Register.RESULTS: results,
        }

        writing = bus.valid & bus.write
        m.d.comb += bus.ready.eq(1)
        with m.Switch(bus.address):
            for register, value in read_only.items():
                with m.Case(register.value):
                    m.d.comb += [bus.read_data.eq(value), bus.error.eq(bus.write)]
            for field, register in STATE_ADDRESS.items():
                with m.Case(register.value):
                    m.d.comb += bus.read_data.eq(place[field])
                    with m.If(writing):
                        m.d.sync += place[field].eq(strobed(bus, place[field]))
            with m.Case(Register.CONTROL.value):
                m.d.comb += bus.read_data.eq(Mux(hold, Control.HOLD.value, 0))
                with m.If(writing & bus.strobes[0]):
                    m.d.sync += [
                        self.core_reset.eq((bus.write_data & Control.RESET.value).any()),
                        hold.eq((bus.write_data & Control.HOLD.value).any()),
                    ]
                    if self._layouts.external:
                        self._delay_reset(m, bus)
            with m.Case(Register.STATE_DATA.value):
                self._ask_core(m, bus, place, refused=bus.write & ~bus.strobes.all())
                with m.If(self.state_replies.valid):
                    self._move_on(m, place)
            with m.Case(*(Register.CYCLES + DATA_BYTES * activity for activity in Activity)):
                row = bus.address[index_bits(DATA_BYTES) :][: index_bits(len(Activity))]
                counter = {"region": self._layouts.state.number("counters"), "row": row}
                self._ask_core(m, bus, counter, refused=bus.write)
            with m.Default():
                m.d.comb += bus.error.eq(1)
        return m

    def _reset_is_over(self, m: Module) -> Value:
        clocks = reset_clocks(self._layouts)
        left = Signal(range(clocks + 1), init=clocks)
        m.d.sync += left.eq(Mux(self.core_reset, clocks, left - left.any()))
        return left == 0

    def _delay_reset(self, m: Module, bus: Any) -> None:
        with m.If((bus.write_data & Control.RESET.value).any() & ~self.core_idle):
            m.d.comb += [bus.ready.eq(0), self.admitting.eq(0)]
            m.d.sync += self.core_reset.eq(0)

    def _ask_core(self, m: Module, bus: Any, place: dict[str, Any], refused: Value) -> None:
        """Turns the access into one state request, and ends it with the reply."""
        requests, replies, asked = self.state_requests, self.state_replies, Signal()
        request = place | {"data": bus.write_data, "write": bus.write}
        m.d.comb += [
            requests.payload.eq(pack(self._layouts.state_request, request)),
            requests.valid.eq(bus.valid & ~refused & ~asked),
            replies.ready.eq(1),
            bus.ready.eq(replies.valid | refused),
            bus.read_data.eq(replies.payload.data),
            bus.error.eq(refused),
        ]
        m.d.sync += asked.eq(~replies.valid & (asked | requests.valid & requests.ready))

    def _move_on(self, m: Module, place: dict[str, Signal]) -> None:
        """In the order of an image. The region's first word follows its last."""
        regions = self._layouts.state.addressable.values()
        ends: list[Value] = []
        for field in ("word", "row", "member"):
            last = select(place["region"], [max(getattr(r, f"{field}s") - 1, 0) for r in regions])
            at_end = place[field] == last
            with m.If(Cat(ends).all()):
                m.d.sync += place[field].eq(Mux(at_end, 0, place[field] + 1))
            ends.append(at_end)
