"""Walks each sample over the lane's trees."""

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.layouts import Layouts, struct
from arf_hdl.gateware.management.roles import following, side_of
from arf_hdl.gateware.parts.logic import pack
from arf_hdl.gateware.parts.pipeline import Pipeline


class Visits(Block):
    """Visits each member's voting tree and, when learning, any background tree and candidate that it has.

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
            "tree": layouts.tree_of(side_of(ahead[0], second), member),
            "visit": 1,
            **{name: job[name] for name, _ in orders},
            "voting": ~second,
            "first": ~self.walking,
            "last": at_last & ~second,
        }
        stays = job.learn & ahead[0].background.any() & ~second
        if self.geometry.reuse:
            stays = self._add_candidate(m, visit, ahead[0], job.learn, second)
        m.d.comb += self.op.eq(Mux(self.visiting, pack(layouts.op, visit), 0))

        m.d.sync += [second.eq(self.visiting & stays), self.walking.eq(self.visiting & (stays | ~at_last))]
        with m.If(~self.visiting | at_last & ~stays):
            m.d.sync += [member.eq(0), ahead.eq(self.roles), at_last.eq(self.last_member == 0)]
        with m.Elif(~stays):
            m.d.sync += [
                member.eq(member + 1),
                ahead.eq(ahead.as_value()[layouts.row("roles").size :]),
                at_last.eq(member == self.last_member - 1),
            ]

    def _add_candidate(
        self, m: Module, visit: dict[str, Value], roles: data.View, learn: Value, later: Value
    ) -> Value:
        """Amends a `later` visit of a member to be its candidate's. Returns whether another follows."""
        third = Signal()
        to_background, to_candidate = roles.background & ~later, roles.candidate & ~third
        m.d.sync += third.eq(self.visiting & learn & to_candidate & ~to_background)
        tree = self.layouts.tree_of(Mux(later, following(roles, third), roles.side), self.member)
        visit |= {"tree": tree, "learn": learn & ~third, "scored": learn}
        return learn & (to_background | to_candidate)
