"""Forest management writes one thing at a time, and in the right order."""

import pytest
from amaranth import Cat, Signal

from arf_hdl.constants import VERDICT_STEP
from arf_hdl.gateware.management import arbiter
from arf_hdl.gateware.parts.logic import elements, select
from campaigns.formal.proof import shrink, spy
from hdl.gateware.harness import BINARY, tiny

pytestmark = pytest.mark.campaign


@pytest.mark.parametrize(("delay", "background"), [(0, False), (1, True)])
def test_one_writer_and_splits_before_verdicts_before_samples(
    proof, tmp_path, monkeypatch, delay, background
):
    shrink(monkeypatch, BLOCK=8)
    visits, landing = (spy(monkeypatch, arbiter, name) for name in ("Visits", "Landing"))
    layouts = tiny(features=BINARY[:1], classes=2, depth=1, delay=delay, background=background)
    tied = dict.fromkeys(("access", "restart", "state_op", "undecided"), 0)
    management = proof.add(arbiter.ForestManagement(layouts), last_member=1, **tied)
    (visits,), (landing,), jobs = visits, landing, management.jobs
    schedule, verdicts = elements(landing._schedule.contents), landing._verdicts.contents.as_value()

    # The rest of the lane: samples leave in order, and raise their decisions before they do.
    starting = jobs.valid & jobs.ready
    begun, decision, verdict = starting & jobs.payload.learn, management.decision, management.verdict
    now, oldest = (Signal(layouts.stamp, init=VERDICT_STEP - 1) for _ in range(2))
    proof.m.d.sync += [now.eq(now + begun), oldest.eq(oldest + management.retired)]
    under_way = now != oldest
    deciding = under_way & ~management.retired
    proof.assume(jobs.payload.features.now == now)
    proof.assume(~management.retired | under_way)
    pending = select(decision.tree, [entry.pending for entry in schedule])
    proof.assume(~decision.valid | deciding & (decision.raised == oldest) & ~pending)
    proof.assume(~verdict.valid | deciding & (oldest == VERDICT_STEP))

    def splits_raised_by(stamp):
        return Cat(entry.pending & ((stamp - entry.raised)[: len(now)] < 4) for entry in schedule).any()

    visit, token = visits.op.as_value().any(), landing.op.as_value().any()
    proof.holds(~(visit & token))
    proof.holds(~starting | ~splits_raised_by(now - delay - 1))
    proof.holds(~starting | ~(verdicts.any() & (now == VERDICT_STEP + delay + 1)))
    proof.holds(~(landing.op.reset | landing.op.forget) | ~splits_raised_by(VERDICT_STEP))

    last = Signal(layouts.op)
    with proof.m.If(token):
        proof.m.d.sync += last.eq(landing.op)
    proof.reaches(landing.op.reset & last.plant & ~last.reset)
    proof.reaches(starting & last.reset)
    proof.run(tmp_path, depth=50)
