"""Vote collection: from the lanes' sums to one result."""

from amaranth import Cat, Module, Mux
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..geometry import index_bits
from .layouts import Layouts, struct
from .parts.block import Block
from .parts.logic import elements, pack, vector
from .parts.pipeline import Pipeline
from .parts.queue import outstanding, queue

_RESULT_QUEUE = 8


def _add(a: data.View, b: data.View) -> data.View:
    sums = [x + y for x, y in zip(elements(a), elements(b), strict=True)]
    return pack(vector([len(total) for total in sums]), sums)


def _higher(a: data.View, b: data.View) -> data.View:
    """The first wins a tie."""
    return data.View(a.shape(), Mux(b.score > a.score, b, a))


class VoteCollection(Block):
    """Pairs each ticket with the next scores of every lane, and gives a result if the ticket asks for one.

    Taking a ticket reserves a place in every queue of the core, so the lanes never meet back-pressure.
    Each level of the adder tree and of the comparison tree is registered.
    """

    def __init__(self, layouts: Layouts) -> None:
        lanes = len(layouts.geometry.lane_members)
        super().__init__(
            layouts,
            tickets=In(stream.Signature(layouts.ticket)),
            scores_valid=In(lanes),
            scores=In(layouts.lane_scores).array(lanes),
            results=Out(stream.Signature(layouts.result)),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        layouts, depth = self.layouts, self.geometry.spec.hardware.queue
        admitted = self.tickets.valid & self.tickets.ready
        tickets = queue(m, "tickets", depth, admitted, self.tickets.payload)
        lanes = [
            queue(m, f"lane{n}", depth, valid, self.scores[n]) for n, valid in enumerate(self.scores_valid)
        ]

        wanted = tickets.ready & tickets.payload.predict
        unsent = outstanding(m, "unsent", _RESULT_QUEUE, wanted, self.results.valid & self.results.ready)
        collect = Cat(lane.valid for lane in lanes).all() & (unsent != _RESULT_QUEUE)
        m.d.comb += [source.ready.eq(collect) for source in (tickets, *lanes)]
        m.d.comb += self.tickets.ready.eq(outstanding(m, "inside", depth, admitted, collect) != depth)

        p.wanted, p.ticket = wanted, tickets.payload
        votes = [p.registered("votes", lane.payload) for lane in lanes]
        p.advance()
        p.reduce("sums", votes, _add)
        p.scores = pack(layouts.result["scores"].shape, elements(p.sums))

        entry = struct(score=len(p.scores[0]), label=index_bits(self.geometry.classes))
        entries = [pack(entry, {"score": score, "label": n}) for n, score in enumerate(elements(p.scores))]
        p.reduce("winner", entries, _higher)

        result = {"label": p.winner.label, "tag": p.ticket.tag, "scores": p.scores, "last": p.ticket.last}
        results = queue(m, "results", _RESULT_QUEUE, p.wanted, pack(layouts.result, result))
        wiring.connect(m, results, wiring.flipped(self.results))
