"""Keeps splits and verdicts until they are due, and then turns them into tokens."""

from collections.abc import Iterator

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from ...constants import BLOCK, VERDICT_STEP, Action
from ..layouts import Layouts
from ..parts.block import StatefulBlock
from ..parts.logic import lowest_set, pack, select
from ..parts.pipeline import Pipeline
from ..parts.queue import outstanding
from ..parts.storage import RegionMemory, region_registers


def _row_at(m: Module, index: Value, rows: list[data.View]) -> Iterator[data.View]:
    """Each row in turn, under the condition that `index` names it."""
    for number, row in enumerate(rows):
        with m.If(index == number):
            yield row


class Landing(StatefulBlock):
    """After each learning sample, lands the decisions that arose `delay` samples before it.

    `begin` starts a sample stamped `now`, and `retired` ends the oldest one in the pipeline. Landing waits
    until those decisions are all known, so results never depend on timing. Its tokens wait for the sample's
    visits, and the next sample waits for `idle`: four clocks after `begin` if there is nothing to land.
    Splits land in the order of their trees, and then verdicts, so a reset overrides a split.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            begin=In(1),
            now=In(layouts.stamp),
            retired=In(1),
            decision=In(layouts.decision),
            undecided=In(layouts.undecided),
            verdict=In(layouts.verdict),
            walking=In(1),
            idle=Out(1),
            roles=Out(data.ArrayLayout(layouts.row("roles"), layouts.geometry.lane_capacity)),
            ops=Out(stream.Signature(layouts.op)),
            follows=Out(1),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        g, layouts = self.geometry, self.layouts
        roles, verdicts, schedule = (
            region_registers(self, m, name) for name in ("roles", "verdicts", "schedule")
        )
        splits = self.add(m, "splits", RegionMemory(layouts, "splits"))
        m.d.comb += self.roles.eq(Cat(roles))
        self._receive(m, splits, schedule, verdicts)

        raised = Signal(layouts.stamp)
        with m.If(self.begin):
            m.d.sync += raised.eq(self.now - g.delay)
        in_flight = outstanding(m, "in_flight", g.delay + 1, self.begin, self.retired)
        p.known = (in_flight <= g.delay) & ~(self.undecided.valid & (self.undecided.raised == raised))
        p.due = Cat(entry.pending & (entry.raised == raised) for entry in schedule)
        p.acting = Cat(verdict.as_value().any() & (raised == VERDICT_STEP) for verdict in verdicts)
        p.advance()
        p.any_due, p.due_tree = p.due.any(), lowest_set(list(p.due))
        p.any_acting, p.acting_member = p.acting.any(), lowest_set(list(p.acting))
        p.advance()

        tree = Signal(layouts.tree)
        taken = self.ops.valid & self.ops.ready
        m.d.comb += [splits.read_address.eq(tree), self.ops.payload.tree.eq(tree)]
        with m.FSM():
            with m.State("idle"):
                m.d.comb += self.idle.eq(1)
                with m.If(self.begin):
                    m.next = "look"
            with m.State("look"):  # two clocks, for the pipeline above
                m.next = "sort"
            with m.State("sort"):
                m.next = "choose"
            with m.State("choose"):
                with m.If(p.known & p.any_due):
                    m.d.sync += tree.eq(p.due_tree)
                    m.next = "read"
                with m.Elif(p.known & p.any_acting):
                    m.d.sync += tree.eq(p.acting_member << layouts.side_bits)
                    m.next = "verdict"
                with m.Elif(p.known):
                    # By now every split that was raised before the last verdict landed has come due.
                    with m.If(raised == (VERDICT_STEP + g.delay) % BLOCK):
                        m.d.sync += [entry.cancelled.eq(0) for entry in schedule]
                    m.next = "idle"

            with m.State("read"):
                for entry in _row_at(m, tree, schedule):
                    m.d.sync += entry.pending.eq(0)
                with m.If(select(tree, [entry.cancelled for entry in schedule])):
                    m.next = "look"
                with m.Else():
                    m.next = "fetch"
            with m.State("fetch"):
                m.next = "left"
            with m.State("left"):
                m.d.comb += [
                    self.ops.valid.eq(~self.walking),
                    self.ops.payload.eq(self._child(tree, splits.row, 0)),
                ]
                with m.If(taken):
                    m.next = "right"
            with m.State("right"):
                m.d.comb += [self.ops.valid.eq(1), self.ops.payload.eq(self._child(tree, splits.row, 1))]
                m.d.comb += self.follows.eq(1)
                m.next = "choose"

            with m.State("verdict"):
                m.d.comb += self.ops.valid.eq(~self.walking)
                self._obey(m, layouts.member_of(tree), roles, verdicts, schedule)
                with m.If(taken):
                    m.next = "look"

    def _receive(
        self, m: Module, splits: RegionMemory, schedule: list[data.View], verdicts: list[data.View]
    ) -> None:
        decision, verdict = self.decision, self.verdict
        m.d.comb += [
            splits.write.eq(decision.valid),
            splits.write_address.eq(decision.tree),
            splits.write_row.eq(decision.split),
        ]
        with m.If(decision.valid):
            for entry in _row_at(m, decision.tree, schedule):
                m.d.sync += [entry.pending.eq(1), entry.raised.eq(decision.raised)]
        with m.If(verdict.valid):
            for row in _row_at(m, verdict.member, verdicts):
                m.d.sync += row.eq(verdict.verdict)

    def _child(self, tree: Value, split: data.View, side: int) -> data.View:
        """The token for one child. The left one rewrites the parent too."""
        token = {
            "tree": tree,
            "plant": 1,
            "branch": side == 0,
            "level": split.level + 1,
            "index": Cat(side, split.pair),
            "leaf": (split.left_leaf, split.right_leaf)[side],
            "label": (split.left_label, split.right_label)[side],
            "parent": split.index,
            "feature": split.feature,
            "threshold": split.threshold,
        }
        return pack(self.layouts.op, token)

    def _obey(
        self,
        m: Module,
        member: Value,
        roles: list[data.View],
        verdicts: list[data.View],
        schedule: list[data.View],
    ) -> None:
        """Gives a verdict's token, and changes the member's roles when it is taken."""
        layouts, token = self.layouts, self.ops.payload
        verdict = data.View(layouts.row("verdicts"), select(member, verdicts))
        start = verdict.action == Action.START
        reset = start | (verdict.action == Action.RESTART)
        side = select(member, [role.side for role in roles]) ^ start
        m.d.comb += [
            token.tree[: layouts.side_bits].eq(side),
            token.plant.eq(reset),
            token.reset.eq(reset),
            token.forget.eq(verdict.forget),
        ]
        with m.If(self.ops.valid & self.ops.ready):
            for number, (role, own) in enumerate(zip(roles, verdicts, strict=True)):
                with m.If(member == number):
                    m.d.sync += own.eq(0)
                    with m.Switch(own.action):
                        with m.Case(Action.START):
                            m.d.sync += role.background.eq(1)
                        with m.Case(Action.DROP):
                            m.d.sync += role.background.eq(0)
                        with m.Case(Action.PROMOTE):
                            m.d.sync += [role.side.eq(~role.side), role.background.eq(0)]
                        with m.Case(Action.RESTART):  # only without background trees
                            m.d.sync += schedule[number].cancelled.eq(1)
