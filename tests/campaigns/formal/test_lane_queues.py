"""No queue of a lane overflows. What one proof assumes, another proves."""

import pytest
from amaranth import Const, Mux, Signal

from arf_hdl.gateware import lane as lane_module
from arf_hdl.gateware.management import ForestManagement
from arf_hdl.gateware.parts.logic import pack, replace
from arf_hdl.gateware.parts.queue import outstanding
from arf_hdl.gateware.parts.stepping import Stepping
from arf_hdl.gateware.split_engine import engine as split_engine
from arf_hdl.gateware.split_engine import fetch_ahead
from arf_hdl.gateware.split_engine.entropy import ENTROPY_LATENCY
from arf_hdl.gateware.split_engine.selection import Selection
from arf_hdl.gateware.training import engine as training
from arf_hdl.gateware.training import outbox
from arf_hdl.gateware.training.slots import Slots
from arf_hdl.state.banks import FETCH_AHEAD
from campaigns.formal.proof import guard_queues, shrink, spy, transfer
from hdl.gateware.harness import least

pytestmark = pytest.mark.campaign


def test_a_lane_has_room_for_as_many_jobs_as_there_are_tickets(proof, tmp_path, monkeypatch):
    guard_queues(monkeypatch, lane_module, {"jobs": 2})
    lane = proof.add(lane_module.Lane(least(trees=2, lanes=2, queue=2)), access=0, first_member=0)
    owed = proof.count(lane.job_valid, lane.scores_valid, 2)
    proof.assume(~lane.job_valid | (owed < 2))
    proof.holds(~lane.scores_valid | owed.any())
    proof.hint(lane.job.as_value() == 0)
    proof.reaches(lane.scores_valid)
    proof.run(tmp_path, depth=24)


def test_a_tree_begins_no_trial_for_delay_samples_after_its_last(proof, tmp_path):
    layouts, wanted, op = least(delay=2, grace=16), proof.free(1), proof.free(least(delay=2, grace=16).op)
    issuing = Signal()
    revisit = layouts.timing.revisit
    proof.m.d.comb += issuing.eq(wanted & (proof.clocks_since(issuing, revisit) == revisit))
    slots = proof.add(Slots(layouts), op=Mux(issuing, op, 0), access=0)

    learnt, wait = proof.delayed(issuing & op.learn, Slots.LATENCY), Signal(2)
    proof.m.d.sync += wait.eq(Mux(slots.trial.valid, 2, wait - (learnt & wait.any())))
    proof.holds(~slots.trial.valid | learnt & ~wait.any())
    proof.hint(wanted & op.learn & ~op.plant)
    proof.reaches(learnt & (wait == 1))
    proof.run(tmp_path, depth=6 * revisit + Slots.LATENCY)


@pytest.mark.parametrize(("trees", "delay"), [(1, 1), (2, 0)])
def test_no_more_trials_are_undecided_than_there_are_trees(proof, tmp_path, monkeypatch, trees, delay):
    """Any visit may begin a trial that `Slots` would allow, and its outcome may come at any time."""
    shrink(monkeypatch, BLOCK=4)
    guard_queues(monkeypatch, split_engine, {"candidates": trees})
    guarded = split_engine.queue

    def only_candidates(m, name, depth, push, item, compact):
        return guarded(m, name, depth, push, item) if name == "candidates" else proof.any_stream(item.shape())

    monkeypatch.setattr(split_engine, "queue", only_candidates)
    layouts = least(trees=trees, delay=delay)
    trial, undecided, retired = Signal(layouts.trial), Signal(layouts.undecided), Signal()
    engine = proof.add(split_engine.SplitEngine(layouts), trial=trial)
    tied = dict.fromkeys(("access", "restart", "state_op", "verdict", "decision"), 0)
    management = proof.add(
        ForestManagement(layouts), last_member=trees - 1, undecided=undecided, retired=retired, **tied
    )
    jobs, op, now = management.jobs, management.op, Signal(layouts.stamp)
    proof.m.d.sync += now.eq(now + (transfer(jobs) & jobs.payload.learn))
    proof.assume(jobs.payload.features.now == now)
    proof.assume(~jobs.valid | proof.past(1))  # as the core's reset flushes the registers that have none

    wanted, waiting = proof.free(layouts.trial), Signal(trees)
    beginning = op.learn & wanted.valid & ~waiting.bit_select(op.tree, 1)
    with proof.m.If(op.learn & bool(delay)):
        proof.m.d.sync += waiting.bit_select(op.tree, 1).eq(beginning)
    candidate = replace(wanted.candidate, raised=management.features.now)
    retiring = training.TrainingEngine.LATENCY - Slots.LATENCY
    proof.m.d.comb += [
        trial.eq(replace(wanted, valid=beginning, candidate=candidate)),
        undecided.eq(engine.undecided),
        retired.eq(proof.delayed(op.last & op.learn, retiring)),
    ]
    proof.hint(jobs.payload.learn & (wanted.as_value() == 1))
    proof.reaches(transfer(jobs) & (now == delay + 1))
    proof.run(tmp_path, depth=20)


def last_beat(selection):
    beat = selection.beat
    return beat.valid & beat.final & (beat.number == selection.layouts.split_passes - 1)


def settle_at_once(proof):
    """Every clock is a step of a compact core, which only its data would mind."""
    Stepping(proof.m, 2, Const(0))


@pytest.mark.parametrize(
    ("queue", "latency"), [(2, ENTROPY_LATENCY + 2), (1, 1)], ids=["pipelined", "compact"]
)
def test_selection_is_done_once_for_each_slot(proof, tmp_path, queue, latency):
    settle_at_once(proof)
    selection = proof.add(Selection(least(queue=queue)), passed=0)
    proof.holds(selection.done == proof.delayed(last_beat(selection), latency))
    proof.reaches(selection.done)
    proof.run(tmp_path, depth=latency + 2)


@pytest.mark.parametrize("queue", [2, 1], ids=["pipelined", "compact"])
def test_the_split_engine_has_room_for_a_trial_of_each_tree(proof, tmp_path, monkeypatch, queue):
    class AnySelection(Selection):
        """Is done with each slot at some time after its final beats."""

        def build(self, m, p):
            waiting = proof.count(last_beat(self), self.done, 2)
            m.d.comb += [
                self.done.eq(proof.free(1) & waiting.any()),
                self.outcome.eq(proof.free(self.outcome.shape())),
            ]

    monkeypatch.setattr(split_engine, "Selection", AnySelection)
    outputs = guard_queues(monkeypatch, split_engine, {"candidates": 2, "outcomes": 2})
    settle_at_once(proof)
    engine = proof.add(split_engine.SplitEngine(least(trees=2, queue=queue)))
    undecided = proof.count(engine.trial.valid, transfer(outputs["candidates"]), 2)
    proof.assume(~engine.trial.valid | (undecided < 2))
    proof.hint(engine.trial.as_value() == (undecided < 2))
    proof.run(tmp_path, depth=22)


def test_reads_ahead_have_room_for_their_rows(proof, tmp_path, monkeypatch):
    shrink(monkeypatch, FETCH_AHEAD=2)
    guard_queues(monkeypatch, fetch_ahead, {"beats": 2, "rows": 2})
    counters = proof.add(fetch_ahead.FetchAhead(least(statistics_banks=1))).counters
    unanswered = proof.count(counters.read, counters.arrived, 2)
    proof.assume(~counters.arrived | unanswered.any())
    proof.holds(~counters.read | counters.free & (unanswered < 2))
    proof.run(tmp_path, depth=12)


def counting_clocks(layouts):
    """The most from a clock with room in the outbox to a count of the sample that began in it."""
    return layouts.geometry.lane_trees + layouts.timing.inference_clocks + Slots.LATENCY


def test_counts_end_soon_after_the_outbox_runs_out_of_room(proof, tmp_path, monkeypatch):
    slots, engines = spy(monkeypatch, training, "Slots"), spy(monkeypatch, lane_module, "TrainingEngine")
    shrink(monkeypatch, FETCH_AHEAD=2, outbox_depth=lambda layouts: 64)
    layouts = least(statistics_banks=1, trees=2)
    lane = proof.add(lane_module.Lane(layouts), access=0, first_member=0, last_member=1)
    most = counting_clocks(layouts)
    learning = proof.delayed(slots[0].op.learn, Slots.LATENCY)
    proof.holds(~slots[0].order.count | learning)
    proof.holds(~learning | (proof.clocks_since(engines[0].room, most + 1) <= most))
    proof.hint(lane.job.as_value() == pack(layouts.job, {"learn": 1}).as_value())
    proof.reaches(learning)
    proof.run(tmp_path, depth=most + 6)


def test_the_outbox_has_room_for_every_count_and_read(proof, tmp_path, monkeypatch):
    """At its real depth, and so by induction, with any stream in place of the queue's memory."""
    layouts, pushes, levels = least(statistics_banks=1, trees=2), [], []
    depth, most = outbox.outbox_depth(layouts), counting_clocks(layouts)
    updates = proof.any_stream(layouts.update)
    monkeypatch.setattr(outbox, "queue", lambda m, name, depth, push, item: pushes.append(push) or updates)
    monkeypatch.setattr(outbox, "outstanding", lambda *args: levels.append(outstanding(*args)) or levels[0])
    counting = proof.free(1)
    order = pack(layouts.order, {"count": counting})
    statistics = proof.add(outbox.ExternalStatistics(layouts), order=order, features=0, access=0)
    allowed = proof.clocks_since(statistics.room, most + 1) <= most
    proof.assume(~counting | allowed)
    level = proof.count(pushes[0], transfer(updates), depth)
    proof.assume(~updates.valid | level.any())

    # A read is answered only after it has left the queue, so at least `reads` are unanswered.
    reading, reads = proof.delayed(statistics.spare.counters.read, 2), Signal(range(FETCH_AHEAD + 1))
    proof.m.d.sync += reads.eq(reads + reading - (transfer(updates) & reads.any()))
    proof.assume(~reading | (reads < FETCH_AHEAD))

    proof.holds(level <= depth)
    proof.holds((level == levels[0]) & (reads <= FETCH_AHEAD) & (level - reads <= depth - FETCH_AHEAD))
    proof.hint((counting == allowed) & ~updates.valid & ~statistics.spare.counters.read)
    proof.reaches(~statistics.room & ~allowed & (level > most))
    proof.run(tmp_path, depth=depth - FETCH_AHEAD, induction=most + 10)
