"""Keeps splits and verdicts until they are due, and then turns them into tokens."""

from amaranth import Cat, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from arf_hdl.constants import BLOCK, VERDICT_STEP, Action
from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.management import tokens
from arf_hdl.gateware.management.frontier import Frontier
from arf_hdl.gateware.parts.logic import either, elements, lowest_set, pack, select
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import quiet_for
from arf_hdl.gateware.storage import RegionMemory, RegionRegisters

# The states of the sequencer, one bit each for speed.
_STEPS = (
    "look",  # compares the frontier's stamp with all that is pending
    "choose",  # waits until its decisions are known, and moves on if none is due
    "pick",  # names the first tree with a split, or member with a verdict
    "fetch",  # reads its row
    "parent",  # waits for its turn, and then sends a split's three tokens unless it was cancelled
    "left",
    "right",
    "verdict",  # waits for its turn, and sends the verdict's token
)


class Landing(StatefulBlock):
    """After each learning sample, lands the decisions that arose `delay` samples before it.

    `begin` starts a sample stamped `now`, and `retired` ends the oldest one in the pipeline. The next sample
    may start while `clear` is high, when all that is due before it is known and has landed; so results never
    depend on timing. `op` is zero unless `landing`, and waits until no sample is `walking`.
    Splits land in the order of their trees, and then verdicts, so a reset overrides a split.
    """

    FEEDS_BACK = True

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            begin=In(1),
            now=In(layouts.stamp),
            retired=In(1),
            restart=In(1),
            decision=In(layouts.decision),
            undecided=In(layouts.undecided),
            verdict=In(layouts.verdict),
            walking=In(1),
            clear=Out(1),
            roles=Out(data.ArrayLayout(layouts.row("roles"), layouts.geometry.lane_capacity)),
            op=Out(layouts.op),
            landing=Out(1),
            member=Out(layouts.member),
            deciding=Out(1),
            preparing=Out(1),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        self._roles, self._verdicts, self._schedule = (
            self.add(m, name, RegionRegisters(self.layouts, name))
            for name in ("roles", "verdicts", "schedule")
        )
        self._splits = self.add(m, "splits", RegionMemory(self.layouts, "splits"))
        m.submodules.frontier = ResetInserter(self.restart)(frontier := Frontier(self.layouts))
        m.d.comb += [
            frontier.begin.eq(self.begin),
            frontier.now.eq(self.now),
            frontier.retired.eq(self.retired),
            self.clear.eq(frontier.ahead),
            self.roles.eq(self._roles.contents),
        ]
        self._receive(m)

        raised, schedule = frontier.stamp, elements(self._schedule.contents)
        p.deciding = self.undecided.valid & (self.undecided.raised == raised)
        p.known = frontier.passed & ~p.deciding
        p.due = Cat(entry.pending & (entry.raised == raised) for entry in schedule)
        p.acting = Cat(verdict.as_value().any() for verdict in elements(self._verdicts.contents))
        p.judging = (raised == VERDICT_STEP) & p.acting.any()
        # By then every split that was raised before the last verdict landed has come due.
        expiry = raised == (VERDICT_STEP + self.geometry.delay) % BLOCK
        p.expiring = expiry & Cat(entry.cancelled for entry in schedule).any()
        p.advance()

        tree = p.registered("tree", lowest_set(list(p.due)))
        member = p.registered("member", lowest_set(list(p.acting)))
        m.d.comb += [region.read_address.eq(tree) for region in (self._splits, self._schedule)]
        m.d.comb += [region.read_address.eq(member) for region in (self._roles, self._verdicts)]
        m.d.comb += self.deciding.eq(p.deciding)
        self._sequence(m, p, frontier, tree, member)

    def _sequence(self, m: Module, p: Pipeline, frontier: Frontier, tree: Value, member: Value) -> None:
        """Passes a stamp in two clocks if nothing is due. Tokens are made ready before their turn."""
        layouts, split = self.layouts, self._splits.row
        state = Signal(data.StructLayout(dict.fromkeys(_STEPS, 1)), init={"look": 1})
        turn = ~frontier.ahead & ~self.walking
        splitting = p.registered("splitting", p.due.any())
        # Forgetting changes a row that visits change too.
        rested = quiet_for(m, "resting", self.timing.revisit - 1, self.walking | self.begin)

        decided = state.choose & p.known
        eventful = p.due.any() | p.judging
        passing = decided & ~eventful & ~(p.expiring & frontier.ahead)
        taking, obeying = state.parent & turn, state.verdict & turn & rested
        cancelled = self._schedule.row.cancelled.any()
        following = {
            "look": passing | obeying | (taking & cancelled) | (state.look & ~frontier.placed),
            "choose": (state.look & frontier.placed)
            | state.right
            | (state.choose & ~passing & ~(decided & eventful)),
            "pick": decided & eventful,
            "fetch": state.pick,
            "parent": (state.fetch & splitting) | (state.parent & ~turn),
            "left": taking & ~cancelled,
            "right": state.left,
            "verdict": (state.fetch & ~splitting) | (state.verdict & ~obeying),
        }
        m.d.sync += state.eq(Mux(self.restart, state.as_value().init, pack(state.shape(), following)))

        offers = [
            (following["left"], tokens.parent_token(layouts, tree, split)),
            (state.left | state.right, tokens.child_token(layouts, tree, split, state.right)),
            (obeying, tokens.verdict_token(layouts, member, self._verdicts.row, self._roles.row)),
        ]
        m.d.comb += [
            self.op.eq(either([Mux(offered, token, 0) for offered, token in offers])),
            self.landing.eq(Cat(offered for offered, _ in offers).any()),
            self.preparing.eq(~state.look & ~state.choose),
            frontier.advance.eq(passing),
        ]
        m.d.sync += self.member.eq(Mux(splitting, layouts.member_of(tree), member))
        for number, entry in enumerate(elements(self._schedule.clear_bits)):
            m.d.comb += [
                entry.pending.eq(taking & (tree == number)),
                entry.cancelled.eq(passing & p.expiring),
            ]
        self._obey(m, obeying, member)

    def _receive(self, m: Module) -> None:
        decision, schedule = self.decision, self._schedule
        cancelled = select(decision.tree, [entry.cancelled for entry in elements(schedule.contents)])
        entry = {"pending": 1, "raised": decision.raised, "cancelled": cancelled}
        for region, row in ((self._splits, decision.split), (schedule, pack(schedule.row.shape(), entry))):
            m.d.comb += [
                region.write.eq(decision.valid),
                region.write_address.eq(decision.tree),
                region.write_row.eq(row),
            ]

    def _obey(self, m: Module, obeying: Value, member: Value) -> None:
        """No verdict arrives meanwhile, since the next block's sample has not begun."""
        roles, verdicts = self._roles, self._verdicts
        m.d.comb += [
            roles.write.eq(obeying),
            roles.write_address.eq(member),
            roles.write_row.eq(tokens.roles_after(verdicts.row, roles.row)),
            verdicts.write.eq(self.verdict.valid | obeying),
            verdicts.write_address.eq(Mux(self.verdict.valid, self.verdict.member, member)),
            verdicts.write_row.eq(Mux(self.verdict.valid, self.verdict.verdict, 0)),
        ]
        restarting = obeying & (verdicts.row.action == Action.RESTART)  # only without background trees
        for number, entry in enumerate(elements(self._schedule.set_bits)):
            m.d.comb += entry.cancelled.eq(restarting & (member == number))
