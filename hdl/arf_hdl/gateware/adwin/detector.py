"""From a member's errors to its verdicts."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from arf_hdl.constants import CALM_BLOCKS, DUEL_AFTER_DRIFT, DUEL_AFTER_WARNING, Action
from arf_hdl.gateware.adwin.cut_test import CutTest
from arf_hdl.gateware.adwin.window import Window
from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import ASSESSED, Layouts
from arf_hdl.gateware.parts.logic import pack, replace, tug
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.storage import Table
from arf_hdl.timing import READ_LATENCY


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
        p.rival = self.op.learn & ~self.op.voting
        p.advance_to(ASSESSED)
        p.erred, rival = self.erred, p.rival
        p.advance()

        # A background tree's visit comes one clock behind the voting tree's.
        p.rival_erred = Mux(rival, self.erred, p.erred)
        p.advance_to(Window.LATENCY)
        p.step = window.step
        p.advance(CutTest.LATENCY - READ_LATENCY)

        alarms = Table(self, m, p, "alarms", p.step.member)
        p.advance(READ_LATENCY)

        findings = {
            name: alarms.row[name] | p.step.tested & getattr(test, name)
            for name in ("rose", "fell", "drifted")
        }
        if self.geometry.sides > 1:
            findings["duel"] = tug(alarms.row.duel, p.erred, p.rival_erred)
        p.alarm = replace(alarms.row, **findings)
        p.advance()

        judged, verdict = self._judge(m, p.alarm, p.step.current)
        alarms.write(p.step.active, Mux(p.step.judge, judged, p.alarm))
        report = pack(
            self.layouts.verdict, {"valid": p.step.judge, "member": p.step.member, "verdict": verdict}
        )
        m.d.comb += self.verdict.eq(p.registered("verdict", report))

    def _judge(self, m: Module, alarm: data.View, current: Signal) -> tuple[data.View, data.View]:
        """Turns the block's cuts into a verdict. Those of a window that has been forgotten do not count."""
        rose, drifted, fell = current & alarm.rose, current & alarm.drifted, current & alarm.fell
        confirmed = alarm.confirmed | drifted

        # A background tree must have won its duel: narrowly after a drift, clearly after a warning alone.
        background = self.geometry.sides > 1
        won = alarm.warned & Mux(confirmed, alarm.duel > DUEL_AFTER_DRIFT, alarm.duel > DUEL_AFTER_WARNING)
        replaced = won if background else confirmed

        new, verdict = Signal.like(alarm, name="judged"), Signal(self.layouts.row("verdicts"))
        m.d.comb += [
            new.eq(replace(alarm, rose=0, fell=0, drifted=0, confirmed=confirmed, duel=alarm.duel >> 1)),
            verdict.forget.eq(drifted | replaced | fell),
        ]
        # One change counts as one drift, whether ADWIN or the duel is first to be sure of it.
        with m.If(drifted | replaced & ~confirmed):
            m.d.comb += new.drifts.eq(alarm.drifts + 1)

        episode = Cat(new.warned, new.confirmed, new.calm)
        with m.If(replaced):
            m.d.comb += [verdict.action.eq(Action.PROMOTE if background else Action.RESTART), episode.eq(0)]
        with m.Elif(rose):
            m.d.comb += [new.warned.eq(1), new.calm.eq(0)]
            with m.If(~alarm.warned):
                m.d.comb += [
                    verdict.action.eq(Action.START if background else Action.NONE),
                    new.warnings.eq(alarm.warnings + 1),
                    new.duel.eq(0),
                ]
        with m.Elif(alarm.warned):
            m.d.comb += new.calm.eq(alarm.calm + 1)
            with m.If(alarm.calm == CALM_BLOCKS - 1):
                m.d.comb += [verdict.action.eq(Action.DROP), episode.eq(0)]
        return new, verdict
