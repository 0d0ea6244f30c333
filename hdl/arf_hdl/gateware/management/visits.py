"""Walks each sample over the lane's trees."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from ..layouts import Layouts, struct
from ..parts.block import Block
from ..parts.logic import pack
from ..parts.pipeline import Pipeline


class Visits(Block):
    """Gives a visit for each member's voting tree and, when learning, for its background tree if it has one.

    A job is taken with its first visit, only while `may_start` is high. The rest follow without a gap, while
    `walking` is high. `op` is zero unless `visiting`. A change of `roles` takes a clock to count.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            jobs=In(stream.Signature(layouts.job)),
            last_member=In(layouts.member),
            roles=In(data.ArrayLayout(layouts.row("roles"), layouts.geometry.lane_capacity)),
            may_start=In(1),
            walking=Out(1),
            visiting=Out(1),
            member=Out(layouts.member),
            op=Out(layouts.op),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        layouts, member = self.layouts, self.member
        orders = struct(**{name: layouts.job[name].shape for name in ("label", "learn", "recency")})
        job, current = Signal(orders), Signal(orders, reset_less=True)
        offered = pack(orders, {name: self.jobs.payload[name] for name, _ in orders})
        m.d.comb += [
            self.jobs.ready.eq(self.may_start & ~self.walking),
            self.visiting.eq(self.walking | self.jobs.valid & self.may_start),
            job.eq(Mux(self.walking, current, offered)),
        ]
        m.d.sync += current.eq(job)

        # The roles shift past, so that no multiplexer over the members lies in the loop.
        ahead, second, at_last = Signal.like(self.roles, reset_less=True), Signal(), Signal(reset_less=True)
        visit = {
            "tree": Cat((ahead[0].side ^ second)[: layouts.side_bits], member),
            "visit": 1,
            **{name: job[name] for name, _ in orders},
            "voting": ~second,
            "first": ~self.walking,
            "last": at_last & ~second,
        }
        m.d.comb += self.op.eq(Mux(self.visiting, pack(layouts.op, visit), 0))

        stays = job.learn & ahead[0].background.any() & ~second
        m.d.sync += [second.eq(self.visiting & stays), self.walking.eq(self.visiting & (stays | ~at_last))]
        with m.If(~self.visiting | at_last & ~stays):
            m.d.sync += [member.eq(0), ahead.eq(self.roles), at_last.eq(self.last_member == 0)]
        with m.Elif(~stays):
            m.d.sync += [
                member.eq(member + 1),
                ahead.eq(ahead.as_value()[layouts.row("roles").size :]),
                at_last.eq(member == self.last_member - 1),
            ]
