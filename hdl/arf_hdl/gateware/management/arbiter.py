"""Puts visits and tokens into the pipeline, one a clock."""

from amaranth import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..layouts import Layouts, struct
from ..parts.block import StatefulBlock
from ..parts.logic import pack
from ..parts.pipeline import REVISIT, Pipeline
from .landing import Landing
from .visits import Visits


class ForestManagement(StatefulBlock):
    """Turns jobs and decisions into a registered `op` every clock; a bubble is all zeros.

    The pipeline behind it never stops, so all waiting happens here. Tokens that are due go before the next
    sample, and a member waits until `REVISIT` clocks after its last op. `features` is held from a sample's
    first visit on. `busy` is high while anything is waiting or being issued.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            jobs=In(stream.Signature(layouts.job)),
            last_member=In(layouts.member),
            retired=In(1),
            decision=In(layouts.decision),
            undecided=In(layouts.undecided),
            verdict=In(layouts.verdict),
            op=Out(layouts.op),
            features=Out(layouts.features),
            busy=Out(1),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        layouts = self.layouts
        visits = self.add(m, "visits", Visits(layouts))
        landing = self.add(m, "landing", Landing(layouts))
        wiring.connect(m, wiring.flipped(self.jobs), visits.jobs)

        entry = struct(valid=1, member=layouts.member)
        recent = [Signal(entry, name=f"recent{age}") for age in range(REVISIT - 1)]
        m.d.sync += [self.op.eq(0), Cat(recent).eq(Cat(pack(entry, {}), recent[:-1]))]
        # The two take turns, so at most one of them offers an op.
        for source in (visits, landing):
            member = layouts.member_of(source.ops.payload.tree)
            under_way = Cat(earlier.valid & (earlier.member == member) for earlier in recent).any()
            m.d.comb += source.ops.ready.eq(source.follows | ~under_way)
            with m.If(source.ops.valid & source.ops.ready):
                m.d.sync += [
                    self.op.eq(source.ops.payload),
                    recent[0].eq(pack(entry, {"valid": 1, "member": member})),
                ]

        job = self.jobs.payload
        starting = visits.ops.valid & visits.ops.ready & ~visits.walking
        with m.If(starting):
            m.d.sync += self.features.eq(job.features)
        m.d.comb += [
            self.busy.eq(self.jobs.valid | ~landing.idle),
            visits.last_member.eq(self.last_member),
            visits.roles.eq(landing.roles),
            visits.may_start.eq(landing.idle),
            landing.walking.eq(visits.walking),
            landing.begin.eq(starting & job.learn),
            landing.now.eq(job.features.now),
            landing.retired.eq(self.retired),
            landing.decision.eq(self.decision),
            landing.undecided.eq(self.undecided),
            landing.verdict.eq(self.verdict),
        ]
