"""Reads a frozen slot's counters, a class at a time, and deals them out in passes."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import elements, lowest_set, replace, select, vector
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import quiet_for
from arf_hdl.timing import READ_LATENCY


class Fetch(Block):
    """Turns each evaluation into beats: `split_passes` in a row for each class present, then a final set.

    Absent classes cost nothing. The first read comes at least two clocks after the evaluation is taken.
    A read waits until the `counters` are free, and the next evaluation until the last one's final read.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            evaluations=In(stream.Signature(layouts.evaluation)),
            counters=In(layouts.spare_ports.members["counters"].signature),
            beat=Out(layouts.beat),
            passed=Out(vector([8] * layouts.split_width)),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        p.read = read = Signal(self.layouts.beat)
        self._read_classes(m, read, quiet_for(m, "dealing", self.layouts.split_passes - 1, read.valid))
        p.advance(READ_LATENCY)
        self._deal(m, p.read, self.counters.row)

    def _deal(self, m: Module, read: data.View, row: data.View) -> None:
        passes = self.layouts.split_passes
        *tests, total = elements(row)
        waiting = Signal(data.ArrayLayout(self.passed.shape().size, passes), reset_less=True)
        passed = Signal.like(self.passed, reset_less=True)
        m.d.comb += self.passed.eq(passed)
        m.d.sync += passed.eq(
            Mux(read.valid, Cat(tests), select(self.beat.number, elements(waiting)[1:] or [0]))
        )
        with m.If(read.valid):
            m.d.sync += [
                waiting.eq(Cat(tests)),
                self.beat.eq(replace(read, total=Mux(read.final, read.total, total))),
            ]
        with m.Else():
            m.d.sync += [
                self.beat.number.eq(self.beat.number + 1),
                self.beat.valid.eq(self.beat.valid & (self.beat.number != passes - 1)),
            ]

    def _read_classes(self, m: Module, read: data.View, allowed: Value) -> None:
        """Drives `read` with the first beat of each read, in the clock of that read."""
        classes, evaluations = self.geometry.classes, self.evaluations
        upcoming = Signal(self.layouts.beat)
        unread, base = Signal(classes), Signal.like(self.counters.address)
        m.d.comb += read.eq(upcoming)
        with m.FSM():
            with m.State("take"):
                m.d.comb += evaluations.ready.eq(1)
                m.d.sync += [
                    unread.eq(evaluations.payload.present),
                    base.eq(evaluations.payload.first_row),
                    upcoming.total.eq(evaluations.payload.weight),
                ]
                with m.If(evaluations.valid):
                    m.next = "pick"
            with m.State("pick"):
                label = lowest_set(list(unread))
                m.d.sync += [
                    upcoming.label.eq(label),
                    upcoming.final.eq(unread == 0),
                    self.counters.address.eq(base + label),
                    unread.eq(unread & (unread - 1)),
                ]
                m.next = "read"
            with m.State("read"):
                with m.If(allowed & (upcoming.final | self.counters.free)):
                    m.d.comb += read.valid.eq(1)
                    with m.If(upcoming.final):
                        m.next = "take"
                    with m.Else():
                        m.next = "pick"
