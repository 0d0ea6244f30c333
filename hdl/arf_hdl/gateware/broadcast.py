"""What happens to a sample before the lanes see it."""

from amaranth import Module, Mux, Value
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from arf_hdl.constants import MAX_MAJORITY
from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import codes_of, elements, pack
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import quiet_for
from arf_hdl.gateware.storage import RegionRegisters, Table
from arf_hdl.timing import READ_LATENCY


def count_lead(record: data.View, label: Value, weight: Value | int) -> tuple[Value, Value]:
    """Boyer and Moore's majority vote: the next `leader` and `lead`."""
    leading = record.leader == label
    overtaken = ~leading & (record.lead < weight)
    small = len(Value.cast(weight))  # a lead that is overtaken is no wider than the weight
    kept = record.lead + Mux(leading, weight, -weight)
    return Mux(overtaken, label, record.leader), Mux(overtaken, (weight - record.lead[:small])[:small], kept)


class Broadcast(StatefulBlock):
    """Takes a sample while the core is `open` and its ticket is taken. `job` follows within `LATENCY` clocks.

    Only learning samples advance the clock. A label that names no class is not learnt.
    """

    LATENCY = 1 + READ_LATENCY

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
        p.taken = self.samples.valid & self.samples.ready
        may_take = self.open & quiet_for(
            m, "spacing", self.timing.revisit - 1 if g.summarised else 0, p.taken
        )
        m.d.comb += [
            self.tickets.payload.eq(pack(layouts.ticket, {name: sample[name] for name, _ in layouts.ticket})),
            self.tickets.valid.eq(self.samples.valid & may_take),
            self.samples.ready.eq(self.tickets.ready & may_take),
        ]
        p.learn = p.taken & sample.learn & (sample.label < g.classes)
        p.label, p.recency = sample.label, sample.recency
        # Flipping the sign bit makes two's complement compare like an unsigned number.
        codes = [code ^ sign for code, sign in zip(codes_of(sample), g.sign_bits, strict=True)]
        p.codes = pack(sample.codes.shape(), codes)
        p.advance()

        majorities = self._majority_labels(m, p) if g.summarised else []
        clock = self.add(m, "clock", RegionRegisters(layouts, "clock"))
        now = clock.contents[0].now
        m.d.comb += [clock.write.eq(p.learn), clock.write_row.eq(now + 1)]
        features = pack(layouts.features, {"codes": elements(p.codes) + majorities, "now": now})
        job = {"features": features, "label": p.label, "learn": p.learn, "recency": p.recency}
        m.d.comb += [self.job_valid.eq(p.taken), self.job.eq(pack(layouts.job, job))]

    def _majority_labels(self, m: Module, p: Pipeline) -> list[Value]:
        """One test can set only one value apart, so a large nominal also gives its value's usual label."""
        summarised = enumerate(self.geometry.summarised)
        tables = [Table(self, m, p, f"majorities{n}", p.codes[number]) for n, number in summarised]
        p.advance(READ_LATENCY)
        for table in tables:
            leader, lead = count_lead(table.row, p.label, 1)
            capped = Mux(table.row.lead.all() & (table.row.leader == p.label), MAX_MAJORITY, lead)
            table.write(p.learn, pack(table.layout, {"leader": leader, "lead": capped}))
        return [Mux(table.row.lead.any(), table.row.leader + 1, 0) for table in tables]
