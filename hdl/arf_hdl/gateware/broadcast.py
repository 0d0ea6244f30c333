"""Stamps each sample with the clock, and sends it to every lane."""

from amaranth import Module
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out

from .layouts import Layouts
from .parts.block import StatefulBlock
from .parts.logic import elements, pack
from .parts.pipeline import Pipeline
from .parts.storage import region_registers


class Broadcast(StatefulBlock):
    """Takes a sample in any clock in which the core is `open` and its ticket is taken. `job` is registered.

    Only learning samples advance the clock. A label that names no class is not learnt.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            samples=In(stream.Signature(layouts.sample)),
            open=In(1),
            tickets=Out(stream.Signature(layouts.ticket)),
            job_valid=Out(1),
            job=Out(layouts.job),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        g, layouts, sample = self.geometry, self.layouts, self.samples.payload
        m.d.comb += [
            self.tickets.payload.eq(pack(layouts.ticket, {name: sample[name] for name, _ in layouts.ticket})),
            self.tickets.valid.eq(self.samples.valid & self.open),
            self.samples.ready.eq(self.tickets.ready & self.open),
        ]
        p.taken = self.samples.valid & self.samples.ready
        p.learn = sample.learn & (sample.label < g.classes)
        p.label, p.recency = sample.label, sample.recency
        # Flipping the sign bit makes two's complement compare like an unsigned number.
        signs = [feature.signed << feature.bits - 1 for feature in g.spec.features]
        codes = [
            code ^ sign if sign else code for code, sign in zip(elements(sample.codes), signs, strict=True)
        ]
        p.codes = pack(sample.codes.shape(), codes)
        p.advance()

        (clock,) = region_registers(self, m, "clock", members=1)
        with m.If(p.taken & p.learn):
            m.d.sync += clock.now.eq(clock.now + 1)
        features = pack(layouts.features, {"codes": p.codes, "now": clock.now})
        job = {"features": features, "label": p.label, "learn": p.learn, "recency": p.recency}
        m.d.comb += [self.job_valid.eq(p.taken), self.job.eq(pack(layouts.job, job))]
