"""Vote collection: from the lanes' sums to one result."""

from collections.abc import Sequence

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import add_elements, elements, pack
from arf_hdl.gateware.parts.memory import ram
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import outstanding, queue
from arf_hdl.geometry import index_bits

RESULT_QUEUE = 16


class VoteCollection(Block):
    """Pairs each ticket with the next scores of every lane, and gives a result if the ticket asks for one.

    Taking a ticket reserves a place in every queue of the core, so the lanes never meet back-pressure.
    It collects a sample in two clocks, so that a register can part the lanes from the choice to do so. Each
    level of the adder tree and of the comparison tree is registered too.
    `full` says that no ticket is taken, and `blocked` that the results wait for their reader.
    """

    def __init__(self, layouts: Layouts) -> None:
        lanes = layouts.geometry.lanes
        super().__init__(
            layouts,
            tickets=In(stream.Signature(layouts.ticket)),
            scores_valid=In(lanes),
            scores=In(layouts.lane_scores).array(lanes),
            results=Out(stream.Signature(layouts.result)),
            full=Out(1),
            blocked=Out(1),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        depth = self.geometry.spec.hardware.queue
        admitted = self.tickets.valid & self.tickets.ready
        tickets = queue(m, "tickets", depth, admitted, self.tickets.payload, p.compact)
        if p.compact:
            self._hand_over(m, p, tickets)
        else:
            self._collect(m, p, tickets, admitted)

    def _hand_over(self, m: Module, p: Pipeline, tickets: stream.Interface) -> None:
        """The only lane keeps the only sample's scores until the result has been taken."""
        arrived = Signal()
        p.ticket = tickets.payload
        m.d.sync += arrived.eq(self.scores_valid | arrived & ~tickets.ready)
        m.d.comb += [
            self.tickets.ready.eq(~tickets.valid),
            tickets.ready.eq(arrived & (self.results.ready | ~p.ticket.predict)),
            self.results.valid.eq(arrived & p.ticket.predict),
            self.results.payload.eq(self._result(p, self.scores)),
        ]

    def _collect(self, m: Module, p: Pipeline, tickets: stream.Interface, admitted: Value) -> None:
        depth = self.geometry.spec.hardware.queue
        p.collect = collect = Signal()
        head = Signal(index_bits(depth) + 1)
        p.head = head
        p.advance()

        p.wanted, p.ticket = p.collect & tickets.payload.predict, tickets.payload
        arrived, votes = zip(*(self._lane_queue(m, p, n, head) for n in range(len(self.scores))), strict=True)
        m.d.comb += [
            collect.eq(Cat(arrived).all() & ~p.collect & ~self.blocked),
            tickets.ready.eq(p.collect),
            self.tickets.ready.eq(~self.full),
        ]
        with m.If(collect):
            m.d.sync += head.eq(head + 1)
        inside = outstanding(m, "inside", depth, admitted, p.collect)
        m.d.sync += self.full.eq(~p.collect & (self.full | admitted & (inside == depth - 1)))
        p.advance()

        unsent = outstanding(m, "unsent", RESULT_QUEUE, p.wanted, self.results.valid & self.results.ready)
        m.d.sync += self.blocked.eq(unsent >= RESULT_QUEUE - 2)  # two more may be on their way
        p.advance()
        result = self._result(p, votes)
        wiring.connect(m, queue(m, "results", RESULT_QUEUE, p.wanted, result), wiring.flipped(self.results))

    def _result(self, p: Pipeline, votes: Sequence[data.View]) -> data.View:
        layouts = self.layouts
        p.reduce("sums", votes, add_elements)
        p.scores = pack(layouts.result["scores"].shape, elements(p.sums))
        p.highest("winner", elements(p.scores))

        result = {"label": p.winner.label, "tag": p.ticket.tag, "scores": p.scores, "last": p.ticket.last}
        return pack(layouts.result, result)

    def _lane_queue(self, m: Module, p: Pipeline, lane: int, head: Signal) -> tuple[Value, data.View]:
        """Whether the lane had scores for `head` a clock ago, and those of `p.head` two clocks on."""
        valid = p.registered(f"valid{lane}", self.scores_valid[lane])
        scores = p.registered(f"scores{lane}", self.scores[lane])
        read, write = ram(m, f"lane{lane}", len(scores.as_value()), 2 ** (len(head) - 1))
        tail, arrived = Signal.like(head, name=f"tail{lane}"), Signal(name=f"arrived{lane}")
        m.d.comb += [write.en.eq(valid), write.addr.eq(tail), write.data.eq(scores), read.addr.eq(p.head)]
        with m.If(valid):
            m.d.sync += tail.eq(tail + 1)
        m.d.sync += arrived.eq(tail != head)
        return arrived, p.registered(f"votes{lane}", scores.shape()(read.data))
