"""From a member's errors to its verdicts."""

from amaranth import Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from ...constants import CALM_BLOCKS, Action
from ..layouts import Layouts
from ..parts.block import StatefulBlock
from ..parts.logic import pack, replace
from ..parts.pipeline import Pipeline
from ..parts.storage import READ_LATENCY, Table
from .cut_test import CutTest
from .window import Window


class Adwin(StatefulBlock):
    """Takes an op every clock with its place in the block, `phase`, and `erred` `ASSESSED` clocks later.

    Once a block, `LATENCY` clocks after a member's visit, it gives that member's `verdict`.
    """

    LATENCY = Window.LATENCY + CutTest.LATENCY + 2

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts, op=In(layouts.op), phase=In(layouts.stamp), erred=In(1), verdict=Out(layouts.verdict)
        )

    def build(self, m: Module, p: Pipeline) -> None:
        window = self.add(m, "window", Window(self.layouts))
        test = self.add(m, "cut_test", CutTest(self.layouts))
        m.d.comb += [
            window.op.eq(self.op),
            window.phase.eq(self.phase),
            window.erred.eq(self.erred),
            test.cut.eq(window.cut),
        ]
        p.advance_to(Window.LATENCY)
        p.step = window.step
        p.advance(CutTest.LATENCY - READ_LATENCY)

        alarms = Table(self, m, p, "alarms", p.step.member)
        p.advance(READ_LATENCY)

        findings = {
            name: alarms.row[name] | p.step.tested & getattr(test, name)
            for name in ("rose", "fell", "drifted")
        }
        p.alarm = replace(alarms.row, **findings)
        p.advance()

        judged, verdict = self._judge(m, p.alarm, p.step.primed)
        alarms.write(p.step.active, Mux(p.step.judge, judged, p.alarm))
        report = pack(
            self.layouts.verdict, {"valid": p.step.judge, "member": p.step.member, "verdict": verdict}
        )
        m.d.comb += self.verdict.eq(p.registered("verdict", report))

    def _judge(self, m: Module, alarm: data.View, primed: Signal) -> tuple[data.View, data.View]:
        """Turns the block's cuts into a verdict. Those of a window that is being forgotten do not count."""
        background = self.geometry.sides == 2
        new, verdict = Signal.like(alarm, name="judged"), Signal(self.layouts.row("verdicts"))
        m.d.comb += [
            new.eq(replace(alarm, rose=0, fell=0, drifted=0)),
            verdict.forget.eq(primed & (alarm.drifted | alarm.fell)),
        ]
        with m.If(primed & alarm.drifted):
            m.d.comb += [
                verdict.action.eq(Mux(alarm.warned & background, Action.PROMOTE, Action.RESTART)),
                new.drifts.eq(alarm.drifts + 1),
                new.warned.eq(0),
                new.calm.eq(0),
            ]
        with m.Elif(primed & alarm.rose):
            m.d.comb += [new.warned.eq(1), new.calm.eq(0)]
            with m.If(~alarm.warned):
                m.d.comb += [
                    verdict.action.eq(Action.START if background else Action.NONE),
                    new.warnings.eq(alarm.warnings + 1),
                ]
        with m.Elif(alarm.warned):
            m.d.comb += new.calm.eq(alarm.calm + 1)
            with m.If(alarm.calm == CALM_BLOCKS - 1):
                m.d.comb += [verdict.action.eq(Action.DROP), new.warned.eq(0)]
        return new, verdict
