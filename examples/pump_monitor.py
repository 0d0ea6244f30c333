"""A forest inside another Amaranth design: raw ADC readings go in, and some get a label later."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import data, memory, stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware import ForestCore
from arf_hdl.spec import IntegerFeature, Label, Learner, Spec

HISTORY = 256  # a label must come before this many more readings have

SPEC = Spec(
    features=(
        IntegerFeature(name="vibration", bits=12, signed=True),
        IntegerFeature(name="current", bits=10),
    ),
    label=Label(name="pump", classes=("healthy", "worn")),
    learner=Learner(trees=2, depth=3, leaves=8, slots=2, tests=4, grace=16),
)
READING = data.StructLayout({"vibration": range(-2048, 2048), "current": 10})
OPINION = data.StructLayout({"number": range(HISTORY), "worn": 1})


class PumpMonitor(wiring.Component):
    """Gives a prediction for each reading, numbered modulo `HISTORY`. An inspection labels one."""

    readings: In(stream.Signature(READING))
    inspections: In(stream.Signature(OPINION))
    predictions: Out(stream.Signature(OPINION))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.forest = forest = ForestCore(SPEC)
        sample, result = forest.samples.payload, forest.results.payload

        # The core does not remember a sample, so each reading is kept for the label that may come.
        m.submodules.history = history = memory.Memory(shape=READING, depth=HISTORY, init=[])
        store, recall = history.write_port(), history.read_port()
        number, recalled = Signal(range(HISTORY)), Signal()
        m.d.comb += [
            store.addr.eq(number),
            store.data.eq(self.readings.payload),
            store.en.eq(self.readings.valid & self.readings.ready),
            recall.addr.eq(self.inspections.payload.number),
        ]
        m.d.sync += [
            number.eq(number + store.en),
            recalled.eq(self.inspections.valid & ~self.inspections.ready),
        ]

        # Integers are their own codes, in the order of the features. With late labels, `recency` stays low.
        with m.If(recalled):
            m.d.comb += [
                sample.codes.eq(recall.data),
                sample.learn.eq(1),
                sample.label.eq(self.inspections.payload.worn),
                forest.samples.valid.eq(1),
                self.inspections.ready.eq(forest.samples.ready),
            ]
        with m.Else():
            m.d.comb += [
                sample.codes.eq(self.readings.payload),
                sample.predict.eq(1),
                sample.tag.eq(number),
                forest.samples.valid.eq(self.readings.valid),
                self.readings.ready.eq(forest.samples.ready),
            ]

        m.d.comb += [
            self.predictions.payload.number.eq(result.tag),
            self.predictions.payload.worn.eq(result.label),
            self.predictions.valid.eq(forest.results.valid),
            forest.results.ready.eq(self.predictions.ready),
        ]
        return m
