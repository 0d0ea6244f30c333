"""The state port: reads and writes the forest's state, and clears it all after a reset."""

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from .broadcast import Broadcast
from .lane import Lane
from .layouts import Layouts
from .parts.block import Block
from .parts.logic import pack, select
from .parts.pipeline import Pipeline
from .parts.queue import outstanding, queue, quiet_for

_REPLY_QUEUE = 16


def _rows_to_clear(layouts: Layouts) -> tuple[int, int]:
    """For a lane's first member, with which the shared regions go, and for each other one."""
    regions = layouts.state.regions.values()
    return max(region.rows for region in regions), max(region.rows for region in regions if not region.shared)


class StatePort(Block):
    """Serves a request every clock, each with one reply: the word read, or zero.

    A request closes the core to samples, and waits until the lanes are `idle`. `open` is high while
    samples may enter. An address that names no word reads as zero, and writing it does nothing.
    A row is written whole: its words in order, of which the last stores it.
    `word` answers `access` after `WORD_LATENCY` clocks.
    """

    WORD_LATENCY = Lane.WORD_LATENCY + 1

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            requests=In(stream.Signature(layouts.state_request)),
            replies=Out(stream.Signature(layouts.state_reply)),
            access=Out(layouts.access),
            word=In(layouts.word),
            idle=In(1),
            open=Out(1),
        )

    @staticmethod
    def clearing_clocks(layouts: Layouts) -> int:
        first, others = _rows_to_clear(layouts)
        return first + (layouts.geometry.lane_capacity - 1) * others

    def build(self, m: Module, p: Pipeline) -> None:
        requests, layouts = self.requests, self.layouts
        p.taken = taken = requests.valid & requests.ready
        p.request = requests.payload
        unsent = outstanding(m, "unsent", _REPLY_QUEUE, taken, self.replies.valid & self.replies.ready)
        p.advance()

        access = {name: p.request[name] for name, _ in layouts.state_request}
        m.d.sync += self.access.eq(
            pack(layouts.access, access | {"valid": p.taken & self._exists(p.request)})
        )
        # Long enough for the last sample to show in `idle`, and for the last access to finish.
        wait = max(Broadcast.LATENCY + Lane.IDLE_LATENCY, self.WORD_LATENCY) + 2
        settled = quiet_for(m, "settling", wait, self.open | taken | self.access.clear)
        with m.FSM():
            with m.State("clear"):
                with m.If(self._clear(m)):
                    m.next = "serve"
            with m.State("open"):
                m.d.comb += self.open.eq(1)
                with m.If(requests.valid):
                    m.next = "drain"
            with m.State("drain"):
                with m.If(settled & self.idle):
                    m.next = "serve"
            with m.State("serve"):
                m.d.comb += requests.ready.eq(unsent != _REPLY_QUEUE)
                with m.If(settled & ~requests.valid):
                    m.next = "open"
        p.advance(1 + self.WORD_LATENCY)

        reply = pack(layouts.state_reply, {"data": self.word})
        wiring.connect(m, queue(m, "replies", _REPLY_QUEUE, p.taken, reply), wiring.flipped(self.replies))

    def _exists(self, request: data.View) -> Value:
        regions = self.layouts.state.regions.values()
        return (
            (request.region < len(regions))
            & (request.member < select(request.region, [region.members for region in regions]))
            & (request.row < select(request.region, [region.rows for region in regions]))
            & (request.word < select(request.region, [region.words for region in regions]))
        )

    def _clear(self, m: Module) -> Value:
        """Zeroes one row of every memory in every lane. Returns whether it is the last."""
        first, others = _rows_to_clear(self.layouts)
        member, row = Signal(self.layouts.member), Signal(range(first))
        last_row = row == Mux(member == 0, first - 1, others - 1)
        m.d.sync += self.access.eq(pack(self.layouts.access, {"clear": 1, "member": member, "row": row}))
        with m.If(last_row):
            m.d.sync += [row.eq(0), member.eq(member + 1)]
        with m.Else():
            m.d.sync += row.eq(row + 1)
        return last_row & (member == self.geometry.lane_capacity - 1)
