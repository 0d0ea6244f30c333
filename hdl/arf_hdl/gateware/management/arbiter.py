"""Puts visits and tokens into the pipeline, one a clock."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.management.landing import Landing
from arf_hdl.gateware.management.visits import Visits
from arf_hdl.gateware.parts.logic import either
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.state.counters import Activity


class ForestManagement(StatefulBlock):
    """Turns jobs and decisions into a registered `op` every clock; a bubble is all zeros.

    The pipeline behind it never stops, so all waiting happens here, and `activity` says what for. Tokens that
    are due go before the next sample. `features` is held from a sample's first visit on. `busy` is high while
    anything is waiting or being issued. While it is low, `state_op` passes, and `restart` must mark each use
    of the state port. With external statistics, a sample also waits for `room` on the way to them.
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
            restart=In(1),
            state_op=In(layouts.op),
            op=Out(layouts.op),
            features=Out(layouts.features),
            busy=Out(1),
            activity=Out(layouts.activity),
            **({"room": In(1)} if layouts.external else {}),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        layouts, job = self.layouts, self.jobs.payload
        visits = self.add(m, "visits", Visits(layouts))
        landing = self.add(m, "landing", Landing(layouts))
        wiring.connect(m, wiring.flipped(self.jobs), visits.jobs)

        # A sample visits the members in order, so only its start need wait for one that is still under way.
        resting = Signal(self.timing.revisit - 1)
        m.d.sync += resting.eq(
            resting[1:]
            | self._rest(visits.visiting, visits.member)
            | self._rest(landing.landing, landing.member)
        )
        m.d.sync += self.op.eq(either([op.as_value() for op in (visits.op, landing.op, self.state_op)]))

        starting = self.jobs.valid & self.jobs.ready
        if p.compact:  # the job stays until its last visit is over
            m.d.comb += self.features.eq(job.features)
        else:
            with m.If(starting):
                m.d.sync += self.features.eq(job.features)
        may_start = landing.clear & ~resting[0]
        m.d.comb += [
            visits.last_member.eq(self.last_member),
            visits.roles.eq(landing.roles),
            visits.may_start.eq(may_start & self.room if layouts.external else may_start),
            landing.walking.eq(visits.walking),
            landing.begin.eq(starting & job.learn),
            landing.now.eq(job.features.now),
            *(
                getattr(landing, name).eq(getattr(self, name))
                for name in ("retired", "decision", "undecided", "verdict", "restart")
            ),
        ]
        m.d.sync += self.busy.eq(self.jobs.valid | visits.walking | ~landing.clear)
        self._report(m, p, visits, landing)

    def _rest(self, issuing: Value, member: Value) -> Value:
        """A bit for each coming clock in which a sample that started would reach the member too soon."""
        clocks = self.timing.revisit - 1
        return Mux(issuing, Cat(member < clocks - clock for clock in range(clocks)), 0)

    def _report(self, m: Module, p: Pipeline, visits: Visits, landing: Landing) -> None:
        """The first reason that holds. A lane with no job may be waiting for the others, or for nothing."""
        reasons = [
            (visits.visiting, Activity.VISITS),
            (landing.landing, Activity.TOKENS),
            (~self.jobs.valid, Activity.IMBALANCE),
            (landing.clear, Activity.SPACING),
            (landing.deciding, Activity.SPLIT_ENGINE),
            (landing.preparing, Activity.TOKENS),
        ]
        m.d.sync += self.activity.eq(1 << Activity.PIPELINE)
        for condition, activity in reversed(reasons):
            with m.If(p.registered(activity.name.lower(), condition)):
                m.d.sync += self.activity.eq(1 << activity)
