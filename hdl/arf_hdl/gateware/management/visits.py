"""Walks each sample over the lane's trees."""

from amaranth import Cat, Module, Signal
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from ..layouts import Layouts
from ..parts.block import Block
from ..parts.logic import pack, select
from ..parts.pipeline import Pipeline


class Visits(Block):
    """Gives a visit for each member's voting tree and, when learning, for its background tree if it has one.

    A sample starts only while `may_start` is high, and `walking` is high from then until its last visit.
    `follows` marks a background visit, which must be taken at once.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            jobs=In(stream.Signature(layouts.job)),
            last_member=In(layouts.member),
            roles=In(data.ArrayLayout(layouts.row("roles"), layouts.geometry.lane_capacity)),
            may_start=In(1),
            walking=Out(1),
            ops=Out(stream.Signature(layouts.op)),
            follows=Out(1),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        job, member = self.jobs.payload, Signal(self.layouts.member)
        roles = data.View(self.layouts.row("roles"), select(member, self.roles))
        last_member = member == self.last_member
        visit = {
            "tree": Cat((roles.side ^ self.follows)[: self.layouts.side_bits], member),
            "descending": 1,
            "label": job.label,
            "learn": job.learn,
            "recency": job.recency,
            "voting": ~self.follows,
            "first": ~self.walking,
            "last": last_member & ~self.follows,
        }
        m.d.comb += [
            self.ops.payload.eq(pack(self.layouts.op, visit)),
            self.ops.valid.eq(self.walking | self.jobs.valid & self.may_start),
        ]
        with m.If(self.ops.valid & self.ops.ready):
            m.d.sync += [self.walking.eq(1), self.follows.eq(0)]
            with m.If(job.learn & roles.background.any() & ~self.follows):
                m.d.sync += self.follows.eq(1)
            with m.Elif(last_member):
                m.d.sync += [member.eq(0), self.walking.eq(0)]
                m.d.comb += self.jobs.ready.eq(1)
            with m.Else():
                m.d.sync += member.eq(member + 1)
