"""A lane: the whole three-stage pipeline, for some of the forest's members."""

from amaranth import Module, Mux
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..constants import FULL_VOTE
from ..geometry import Geometry
from .adwin import Adwin
from .inference import InferenceEngine
from .layouts import ASSESSED, Layouts
from .leaf_update import LeafUpdate
from .management import ForestManagement
from .parts.block import StatefulBlock
from .parts.logic import either, elements, pack, replace, vector
from .parts.pipeline import Pipeline
from .parts.queue import queue, quiet_for
from .training import TrainingEngine

# From the inference engine until a visit has done all that it will, and the sample's last one has too.
_RETIRED = max(Adwin.LATENCY, TrainingEngine.LATENCY) + 1


def pipeline_length(geometry: Geometry) -> int:
    """Clocks from forest management to the end of a lane."""
    return InferenceEngine.latency(geometry) + _RETIRED


class Lane(StatefulBlock):
    """Learns and predicts with the members from `first_member` to `first_member + last_member`.

    Those are inputs, so that one Verilog module serves every lane. A `job` comes with `job_valid` and
    waits in a queue, which must have room. Each job gives one sum of votes, `scores`, with `scores_valid`.
    The state bus may be used while `idle` is high, and takes `WORD_LATENCY` clocks.
    """

    WORD_LATENCY = StatefulBlock.ACCESS_LATENCY + 2
    IDLE_LATENCY = 4  # from `job_valid` until `idle` is low

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            first_member=In(range(layouts.geometry.members)),
            last_member=In(layouts.member),
            job_valid=In(1),
            job=In(layouts.job),
            scores_valid=Out(1),
            scores=Out(layouts.lane_scores),
            idle=Out(1),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        layouts = self.layouts
        m.submodules.management = management = ForestManagement(layouts)
        m.submodules.inference = inference = InferenceEngine(layouts)
        m.submodules.leaf_update = leaf_update = LeafUpdate(layouts)
        m.submodules.training = training = TrainingEngine(layouts)
        m.submodules.adwin = adwin = Adwin(layouts)
        self._join_state_bus(m, p, [management, inference, leaf_update, training, adwin])

        jobs = queue(m, "jobs", self.geometry.spec.hardware.queue, self.job_valid, self.job)
        wiring.connect(m, jobs, management.jobs)
        p.op = inference.op_out
        m.d.comb += [
            management.last_member.eq(self.last_member),
            management.decision.eq(training.decision),
            management.undecided.eq(training.undecided),
            management.verdict.eq(adwin.verdict),
            inference.op.eq(management.op),
            inference.features.eq(management.features),
            *(part.op.eq(p.op) for part in (leaf_update, training, adwin)),
            training.features.eq(inference.features_out),
            training.missed.eq(leaf_update.missed),
            training.first_member.eq(self.first_member),
            adwin.phase.eq(inference.features_out.now),
            adwin.erred.eq(leaf_update.erred),
        ]
        p.retiring = p.op.last & p.op.learn
        p.advance_to(ASSESSED)
        p.vote = leaf_update.vote
        p.advance()

        self._add_votes(m, p)
        p.advance_to(_RETIRED)
        m.d.comb += management.retired.eq(p.retiring)

        drained = quiet_for(m, "draining", pipeline_length(self.geometry), management.busy)
        m.d.sync += self.idle.eq(drained & ~training.undecided.valid)

    def _add_votes(self, m: Module, p: Pipeline) -> None:
        weighted = [probability * p.vote.weight for probability in elements(p.vote.probabilities)]
        p.weighted = pack(vector([FULL_VOTE.bit_length()] * len(weighted)), weighted)
        p.advance()
        sums = [
            Mux(p.op.first, 0, a) + b
            for a, b in zip(elements(self.scores), elements(p.weighted), strict=True)
        ]
        with m.If(p.op.voting):
            m.d.sync += self.scores.eq(pack(self.layouts.lane_scores, sums))
        m.d.sync += self.scores_valid.eq(p.op.last)

    def _join_state_bus(self, m: Module, p: Pipeline, parts: list[StatefulBlock]) -> None:
        """Passes on the accesses to this lane's members, renumbered. A clear names them that way already."""
        access = self.access
        member = access.member - self.first_member
        own = (member >= 0) & (member <= self.last_member)
        local = replace(access, valid=access.valid & own, member=Mux(access.clear, access.member, member))
        local = p.registered("access", local)
        m.d.comb += [part.access.eq(local) for part in parts]
        self.words.append(p.registered("word", either([part.word for part in parts])))
