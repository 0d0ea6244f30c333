"""ADWIN's test of one cut through the window."""

from amaranth import Module
from amaranth.lib.wiring import In, Out

from arf_hdl import constants as c
from arf_hdl.gateware.adwin.logarithm import LOG_LATENCY, define_log2, leading_one, shared_log2
from arf_hdl.gateware.block import Block
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import select
from arf_hdl.gateware.parts.pipeline import Pipeline


class CutTest(Block):
    """Takes a `cut` every clock. `LATENCY` clocks later, says whether its recent part differs from the rest.

    `rose` and `fell` are at the warning's confidence, and `drifted` is a rise at the drift's. The test is
    `|mean1 - mean0| > sqrt(2 m v d) + 2 m d / 3`, multiplied out and then compared in logarithms.
    """

    LATENCY = 5 + LOG_LATENCY

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(layouts, cut=In(layouts.cut), rose=Out(1), fell=Out(1), drifted=Out(1))

    def build(self, m: Module, p: Pipeline) -> None:
        learner = self.geometry.spec.learner
        terms = {"warning": c.cut_terms(learner.warning_delta), "drift": c.cut_terms(learner.drift_delta)}
        p.cut = cut = self.cut
        # nextpnr cannot time a path through an iCE40's multiplier, so each product ends one.
        p.seen = p.settled("seen", cut.recent_errors * cut.blocks)
        p.expected = p.settled("expected", cut.errors * cut.recent_blocks)
        p.position = leading_one(cut.blocks)
        p.older_blocks = (cut.blocks - cut.recent_blocks)[: len(cut.blocks)]
        p.correct = (cut.blocks * c.BLOCK - cut.errors)[: len(cut.errors)]
        p.advance()

        p.difference = p.seen - p.expected
        shared = shared_log2(len(p.difference)) if p.compact else None
        define_log2(p, "log_errors", p.cut.errors, shared)
        define_log2(p, "log_correct", p.correct, shared)
        define_log2(p, "log_older", p.older_blocks, shared)
        define_log2(p, "log_recent", p.cut.recent_blocks, shared)
        define_log2(p, "log_blocks", p.cut.blocks, shared)
        for level, table in terms.items():
            p[f"{level}_slope"] = select(p.position, table[:, 0].tolist())
            p[f"{level}_confidence"] = select(p.position, table[:, 1].tolist())
        p.advance()

        p.falling = p.difference[-1]
        p.distance = ((p.difference ^ p.falling.as_signed()) + p.falling)[: len(p.difference) - 1]
        for level in terms:
            slack = p.settled("slack", p[f"{level}_slope"] * p.cut.blocks)
            p[f"{level}_slack"] = slack.shift_right(c.SLACK_BITS)
        p.advance()

        for level in terms:
            p[f"{level}_excess"] = p.distance - p[f"{level}_slack"]
        p.advance()

        p.log_variance, p.log_sizes = p.log_errors + p.log_correct, p.log_older + p.log_recent
        for level in terms:
            excess = p[f"{level}_excess"]
            p[f"{level}_beyond"] = ~excess[-1] & excess.any()
            define_log2(p, f"{level}_log_excess", excess[: len(p.distance)], shared)
        p.advance()

        p.log_spread = p.log_variance + p.log_sizes - p.log_blocks
        p.advance()

        for level in terms:
            p[f"{level}_limit"] = p.log_spread + p[f"{level}_confidence"]
        p.advance(LOG_LATENCY - 2)

        for level in terms:
            p[level] = p[f"{level}_beyond"] & (p[f"{level}_limit"] < p[f"{level}_log_excess"].shift_left(1))
        p.advance_to(self.LATENCY)
        if shared:
            m.submodules.logarithm = shared

        m.d.comb += [
            self.rose.eq(p.warning & ~p.falling),
            self.fell.eq(p.warning & p.falling),
            self.drifted.eq(p.drift & p.warning & ~p.falling),
        ]
