"""A lane: the whole three-stage pipeline, for some of the forest's members."""

from amaranth import Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.constants import FULL_VOTE
from arf_hdl.gateware.adwin import Adwin
from arf_hdl.gateware.agreement import Agreement
from arf_hdl.gateware.block import Block, StatefulBlock
from arf_hdl.gateware.inference import InferenceEngine
from arf_hdl.gateware.layouts import ASSESSED, Layouts
from arf_hdl.gateware.leaf_update import LeafUpdate
from arf_hdl.gateware.management import ForestManagement
from arf_hdl.gateware.parts.logic import either, elements, pack, vector
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import queue, quiet_for
from arf_hdl.gateware.state_port.row_port import RowPort
from arf_hdl.gateware.training import TrainingEngine
from arf_hdl.timing import Timing

# From the inference engine until a visit has done all that it will, and the sample's last one has too.
_RETIRED = max(Adwin.LATENCY, TrainingEngine.LATENCY) + 1


def pipeline_length(timing: Timing) -> int:
    """Clocks from forest management to the end of a lane, or steps in a compact core."""
    return timing.trial_steps + 2 if timing.compact else timing.inference_clocks + _RETIRED


class Lane(Block):
    """Learns and predicts with the members from `first_member` to `first_member + last_member`.

    Those are inputs, so that one Verilog module serves every lane. A `job` comes with `job_valid`, and waits
    until it is `started`: in a queue, which must have room, or alone if the lane has no `job_queue`. Each job
    gives one sum of votes, `scores`, with `scores_valid`. The state bus may be used while `idle` is high,
    which falls within `LANE_IDLE_LATENCY` clocks of a job.
    """

    def __init__(self, layouts: Layouts) -> None:
        place = {"first_member": layouts.forest_member, "last_member": layouts.member}
        # Verilog has no port of no width, so a number that can only be zero is a constant.
        for name in [name for name, values in place.items() if len(values) == 1]:
            setattr(self, name, Const(0, place.pop(name)))
        super().__init__(
            layouts,
            **{name: In(values) for name, values in place.items()},
            job_valid=In(1),
            job=In(layouts.job),
            started=Out(1),
            scores_valid=Out(1),
            scores=Out(layouts.lane_scores),
            access=In(layouts.access),
            word=Out(layouts.word),
            idle=Out(1),
            activity=Out(layouts.activity),
            **({"store": Out(layouts.store_port)} if layouts.external else {}),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        layouts = self.layouts
        m.submodules.management = management = ForestManagement(layouts)
        m.submodules.inference = inference = InferenceEngine(layouts)
        m.submodules.leaf_update = leaf_update = LeafUpdate(layouts)
        m.submodules.training = training = TrainingEngine(layouts)
        m.submodules.adwin = adwin = Adwin(layouts)
        m.submodules.row_port = row_port = RowPort(layouts)
        stateful: list[StatefulBlock] = [management, leaf_update, training, adwin]
        if self.geometry.reuse:
            m.submodules.agreement = agreement = Agreement(layouts)
            m.d.comb += [
                agreement.op.eq(inference.op_out),
                agreement.phase.eq(inference.features_out.now),
                agreement.vote.eq(leaf_update.vote),
            ]
            stateful.append(agreement)
        self._join_state_bus(m, row_port, stateful)
        self._offer_jobs(m, management.jobs)

        p.op = inference.op_out
        m.d.comb += [
            management.last_member.eq(self.last_member),
            management.decision.eq(training.decision),
            management.undecided.eq(training.undecided),
            management.verdict.eq(adwin.verdict),
            management.restart.eq(row_port.restart),
            management.state_op.eq(row_port.op),
            inference.op.eq(management.op),
            inference.features.eq(management.features),
            *(part.op.eq(p.op) for part in (leaf_update, training, adwin)),
            training.features.eq(inference.features_out),
            training.missed.eq(leaf_update.missed),
            training.first_member.eq(self.first_member),
            adwin.phase.eq(inference.features_out.now),
            adwin.erred.eq(leaf_update.erred),
            row_port.op_out.eq(p.op),
            self.activity.eq(management.activity),
        ]
        p.retiring = p.stepped("retiring", p.op.last & p.op.learn, self.timing.trial_steps)
        p.advance_to(ASSESSED)
        p.vote = leaf_update.vote
        p.advance()

        self._add_votes(m, p)
        p.advance_to(_RETIRED)
        m.d.comb += management.retired.eq(p.retiring)

        drained = quiet_for(m, "draining", pipeline_length(self.timing), management.busy)
        idle = drained & ~training.undecided.valid
        if layouts.external:
            wiring.connect(m, training.store, wiring.flipped(self.store))
            m.d.comb += management.room.eq(training.room)
            idle &= training.empty
        m.d.sync += self.idle.eq(idle)

    def _offer_jobs(self, m: Module, jobs: stream.Interface) -> None:
        """From a register, since a queue's memory is too slow to start a sample from."""
        arriving, job = self.job_valid, self.job
        if self.timing.job_queue:
            waiting = queue(m, "jobs", self.geometry.spec.hardware.queue, arriving, job)
            m.d.comb += waiting.ready.eq(~jobs.valid)
            arriving, job = waiting.valid, waiting.payload
        offered = Signal.like(job, name="offered", reset_less=True)
        with m.If(~jobs.valid):
            m.d.sync += [
                jobs.valid.eq(arriving),
                offered.eq(Mux(arriving, job, offered) if self.timing.compact else job),
            ]
        with m.Elif(jobs.ready):
            m.d.sync += jobs.valid.eq(0)
        m.d.comb += [jobs.payload.eq(offered), self.started.eq(jobs.valid & jobs.ready)]

    def _add_votes(self, m: Module, p: Pipeline) -> None:
        weighted = [probability * p.vote.weight for probability in elements(p.vote.probabilities)]
        p.weighted = Mux(
            p.op.voting, pack(votes := vector([FULL_VOTE.bit_length()] * len(weighted)), weighted), 0
        )
        p.advance()
        so_far, scores = Signal.like(self.scores), Signal.like(self.scores, reset_less=True)
        pairs = zip(elements(so_far), elements(votes(p.weighted)), strict=True)
        sums = pack(scores.shape(), [a + b for a, b in pairs])
        # A compact core's sums wait here for their reader.
        over = self.started if p.compact else p.op.last
        m.d.sync += [so_far.eq(Mux(over, 0, sums)), scores.eq(sums), self.scores_valid.eq(p.op.last)]
        m.d.comb += self.scores.eq(so_far if p.compact else scores)

    def _join_state_bus(self, m: Module, port: RowPort, parts: list[StatefulBlock]) -> None:
        m.d.comb += [
            port.first_member.eq(self.first_member),
            port.last_member.eq(self.last_member),
            port.access.eq(self.access),
            *(part.access.eq(port.row_access) for part in parts),
            port.found.eq(either([part.found for part in parts])),
            self.word.eq(port.word),
        ]
