"""Which leaves gather statistics, and when they are tried for a split."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from arf_hdl import constants as c
from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.broadcast import count_lead
from arf_hdl.gateware.layouts import ASSESSED, Layouts
from arf_hdl.gateware.parts.logic import one_hot, pack, times
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.storage import Table
from arf_hdl.geometry import index_bits
from arf_hdl.timing import READ_LATENCY


class Slots(StatefulBlock):
    """The slots' headers. Takes an op every clock.

    `now`, `missed`, `draw` and `room` are read `ASSESSED` clocks after their op. `LATENCY` clocks after it,
    `order` tells the statistics what to do, and `trial` may hand the slot to the split engine. A tree has
    one trial at a time, whose slot stays frozen for `delay` samples.
    """

    LATENCY = ASSESSED + 2

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            op=In(layouts.op),
            now=In(c.CLOCK_BITS),
            missed=In(1),
            draw=In(layouts.draw),
            room=In(layouts.room),
            order=Out(layouts.order),
            trial=Out(layouts.trial),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        g, layouts = self.geometry, self.layouts
        p.op = self.op
        p.advance_to(ASSESSED - READ_LATENCY)
        p.leaf = layouts.leaf_of(p.op)
        p.number, p.owner = p.leaf[: index_bits(g.slots)], p.leaf[index_bits(g.slots) :]
        p.address = Cat(p.number, p.op.tree)
        slots = Table(self, m, p, "slots", p.address)
        trials = Table(self, m, p, "trials", p.op.tree)
        p.advance(READ_LATENCY - 1)
        p.label_bit = one_hot(p.op.label, g.classes)
        p.advance()

        p.now, p.draw, p.room = self.now, self.draw, self.room
        p.first_row = times(p.address, g.classes)
        self._inspect(p, slots.row, trials.row)
        p.advance()

        op, slot, trial = p.op, slots.row, trials.row
        claim = p.open & ~p.owned & p.missed & (p.stale | (slot.taken == 0))
        take = p.open & p.owned & ~p.ready & p.draw.coin
        count = p.open & p.owned & p.ready & p.wanted
        weight = Mux(count, p.heavier, slot.weight)
        checkpoint_bits = range(index_bits(g.spec.learner.grace), index_bits(c.LAST_CHECKPOINT) + 1)
        checkpoint = Cat(p.heavier[bit] & ~slot.weight[bit:].any() for bit in checkpoint_bits).any()
        due = slot.due | count & checkpoint
        try_now = p.open & p.owned & p.ready & due & ~p.trying
        present = slot.present.as_value() | Mux(count, p.label_bit, 0)

        new = Signal(slots.layout)
        with m.If(claim):
            m.d.comb += [new.taken.eq(1), new.owner.eq(p.owner), new.choices.eq(p.draw.choices)]
        with m.Elif(~op.plant):
            m.d.comb += [
                new.eq(slot),
                new.weight.eq(weight),
                new.present.eq(present),
                new.due.eq(due & ~try_now),
            ]
            with m.If(take):
                m.d.comb += new.taken.eq(slot.taken + 1)
            with m.If(count):
                m.d.comb += [new.leader.eq(p.leader), new.lead.eq(p.lead)]
            with m.If(try_now & weight[checkpoint_bits[-1]]):
                m.d.comb += new.taken.eq(0)
        with m.If(claim | take | count):
            m.d.comb += new.stamp.eq(p.now)
        # A left child frees its parent's slot. The first leaf to map to a slot frees it of an earlier tree.
        release = op.plant & (~op.index[0] | (p.owner == 0))
        slots.write(op.learn | release, new)

        started = pack(trials.layout, {"countdown": g.delay, "slot": p.number})
        waited = pack(trials.layout, {"countdown": trial.countdown - p.trying, "slot": trial.slot})
        trials.write(op.learn, Mux(try_now, started, waited))

        order = {
            "slot": p.address,
            "counters": p.first_row + op.label,
            "choices": new.choices,
            "take": Cat(claim, take),
            "count": count,
            "present": (slot.present.as_value() & p.label_bit).any(),
            "weight": p.draw.weight,
        }
        candidate = {name: op[name] for name in ("tree", "level", "index")}
        candidate |= {"leaf": p.leaf, "raised": p.now, "room": p.room, "choices": slot.choices}
        evaluation = {"first_row": p.first_row, "present": present, "weight": weight}
        request = {
            "valid": try_now & p.mixed,  # one class alone cannot gain
            "candidate": pack(layouts.candidate, candidate),
            "evaluation": pack(layouts.evaluation, evaluation),
        }
        m.d.comb += [
            self.order.eq(p.registered("order", pack(layouts.order, order))),
            self.trial.eq(p.registered("trial", pack(layouts.trial, request))),
        ]

    def _inspect(self, p: Pipeline, slot: data.View, trial: data.View) -> None:
        """The comparisons and sums that the next stage chooses among."""
        op, weight = p.op, p.draw.weight
        p.missed = self.missed
        p.trying = trial.countdown.any()
        p.open = op.learn & p.room.any & ~(p.trying & (trial.slot == p.number))
        p.owned = slot.taken.any() & (slot.owner == p.owner)
        p.stale = (p.now - slot.stamp)[index_bits(c.STALE_AFTER) : c.CLOCK_BITS].any()
        p.ready = slot.taken == self.geometry.group_tests
        p.mixed = (slot.present.as_value() & ~p.label_bit).any()
        p.heavier = slot.weight + weight

        # The lead finds a class that is far ahead without reading the counters.
        far_ahead = (slot.leader == op.label) & (slot.lead >= c.MAX_LEAD)
        p.wanted = (slot.weight < c.LAST_CHECKPOINT) & ~far_ahead
        p.leader, p.lead = count_lead(slot, op.label, weight)
