"""One call of the kernel, from its arguments to its report."""

from typing import Any

from amaranth import Module, ResetInserter, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from arf_boards.alveo.bursts import READ_CHANNELS, WRITE_CHANNELS, Reader, Writer
from arf_boards.alveo.feeder import Feeder
from arf_boards.alveo.interface import (
    REPORT_LAYOUT,
    VERSION,
    Fault,
    Items,
    Operation,
    argument_layout,
    bank_arguments,
)
from arf_boards.link.protocol import Identity
from arf_hdl.gateware import ForestCore
from arf_hdl.gateware.external.interface import each_bank


class Sequencer(wiring.Component):
    """Runs a call whenever `start` is high, and pulses `finished` once the memory has confirmed its report.

    A bus error does not stop a call: every burst is completed, and the report names the fault. The
    masters of external statistics are the core's own. A call ends only when they too are done.
    """

    def __init__(self, core: ForestCore) -> None:
        self._core, self._banks = core, core.layouts.banks.count
        call = {"arguments": In(argument_layout(self._banks)), "start": In(1), "finished": Out(1)}
        super().__init__(READ_CHANNELS | WRITE_CHANNELS | call)

    def elaborate(self, platform: Any) -> Module:
        m, core = Module(), self._core
        call, report = Signal.like(self.arguments), Signal(REPORT_LAYOUT)
        idle, load, erase, drained = Signal(), Signal(), Signal(), Signal()
        reader, writer = Reader(), Writer()
        m.submodules.core = ResetInserter(erase)(core)
        m.submodules.reader, m.submodules.writer = reader, writer
        for master, channels in ((reader, READ_CHANNELS), (writer, WRITE_CHANNELS)):
            for name in channels:
                wiring.connect(m, getattr(master, name), wiring.flipped(getattr(self, name)))
        m.d.comb += [reader.load.eq(load), reader.address.eq(call.items), writer.address.eq(call.replies)]

        streams = {
            Operation.SAMPLES: (core.samples, core.results),
            Operation.STATE: (core.state_requests, core.state_replies),
        }
        m.d.comb += drained.eq((call.operation != Operation.RESET) | core.samples.ready)
        for operation, formats in Items(core.geometry).formats.items():
            items, replies = streams[operation]
            feeder = Feeder(formats, items.payload.shape(), replies.payload.shape())
            m.submodules[operation.name.lower()] = ResetInserter(idle)(feeder)
            wiring.connect(m, feeder.items, items)
            wiring.connect(m, replies, feeder.replies)
            m.d.comb += [feeder.count.eq(call.count), feeder.read.payload.eq(reader.beats.payload)]
            chosen = Signal(name=f"{operation.name.lower()}_chosen")
            m.d.sync += chosen.eq(call.operation == operation)
            with m.If(chosen):
                wiring.connect(m, feeder.to_write, writer.beats)
                m.d.comb += [
                    feeder.load.eq(load),
                    feeder.read.valid.eq(reader.beats.valid),
                    reader.beats.ready.eq(feeder.read.ready),
                    reader.length.eq(feeder.length),
                    drained.eq(feeder.finished),
                ]
            with m.If(replies.valid & replies.ready):
                m.d.sync += report.replies.eq(report.replies + 1)

        m.d.sync += report.cycles.eq(report.cycles + 1)
        _note(m, report.faults, {Fault.READ: reader.failed, Fault.WRITE: writer.failed})
        settled = self._lend_banks(m, call, report.faults) if self._banks else 1
        with m.FSM():
            with m.State("idle"):
                m.d.comb += idle.eq(1)
                with m.If(self.start):
                    m.d.sync += [call.eq(self.arguments), report.eq(self._blank_report())]
                    m.d.sync += [report.ticket.eq(self.arguments.ticket), report.previous.eq(report.ticket)]
                    m.next = "decode"
            with m.State("decode"):
                m.d.comb += erase.eq(call.operation == Operation.RESET)
                _note(m, report.faults, {Fault.OPERATION: call.operation > max(Operation)})
                m.next = "load"
            with m.State("load"):
                m.d.comb += [load.eq(1), writer.load.eq(1)]
                m.next = "stream"
            with m.State("stream"):
                with m.If(drained):
                    m.next = "flush"
            with m.State("flush"):
                m.d.comb += writer.flush.eq(1)
                with m.If(writer.idle & settled):
                    m.next = "report"
            with m.State("report"):  # the writer is idle, so it has room
                m.d.comb += [writer.load.eq(1), writer.address.eq(call.report)]
                m.d.comb += [writer.beats.valid.eq(1), writer.beats.payload.eq(report)]
                m.next = "confirm"
            with m.State("confirm"):
                m.d.comb += [writer.flush.eq(1), self.finished.eq(writer.idle)]
                with m.If(writer.idle):
                    m.next = "idle"
        return m

    def _lend_banks(self, m: Module, call: data.View, faults: Value) -> Value:
        """Returns whether the core has finished with them."""
        memory = self._core.memory
        for bank, argument in zip(each_bank(memory.banks), bank_arguments(self._banks), strict=True):
            m.d.comb += bank.base.eq(call[argument.name])
        m.d.sync += faults[Fault.STATISTICS.bit_length() - 1].eq(memory.error)
        return memory.idle

    def _blank_report(self) -> Any:
        identity = Identity.of(self._core.geometry.spec)
        hashes = {"specification": identity.specification, "gateware": identity.gateware}
        numbers = {name: int.from_bytes(digest, "little") for name, digest in hashes.items()}
        return REPORT_LAYOUT.const(
            numbers | {"version": VERSION, "lanes": identity.lanes, "banks": self._banks}
        )


def _note(m: Module, faults: Value, events: dict[Fault, Value]) -> None:
    for fault, happened in events.items():
        with m.If(happened):
            m.d.sync += faults[fault.bit_length() - 1].eq(1)
