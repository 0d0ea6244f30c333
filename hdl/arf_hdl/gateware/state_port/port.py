"""The state port: reads and writes the forest's state, and clears it all after a reset."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.broadcast import Broadcast
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import pack, select
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import outstanding, queue, quiet_for
from arf_hdl.gateware.state_port.row_port import RowPort
from arf_hdl.timing import LANE_IDLE_LATENCY

_CHECKING = 3  # clocks from a request to its access
_HELD_STEPS = 3  # of a compact core's request: to gather the row, to make it an op, and for that op


def _rows_to_clear(layouts: Layouts) -> tuple[int, int]:
    """For a lane's first member, with which the shared regions go, and for each other one."""
    regions = layouts.on_chip
    return max(region.rows for region in regions), max(region.rows for region in regions if not region.shared)


def settling_clocks(layouts: Layouts, nodes: bool = True) -> int:
    """Long enough for the last sample to show in `idle`, and for the last access to finish."""
    timing = layouts.timing
    until_busy = Broadcast.LATENCY + timing.fan_out_clocks + LANE_IDLE_LATENCY + timing.fan_in_clocks
    return max(until_busy, _CHECKING + StatePort.latency(layouts, nodes)) + 2


class StatePort(Block):
    """Gives each request one reply: the word read, or zero. `word` answers `access` after `latency` clocks.

    A request closes the core to samples, and waits until the lanes are `idle`. `open` is high while
    samples may enter. An address that names no word reads as zero, and writing it does nothing.
    A row is written whole: its words in order, of which the last stores it.

    It takes a request every clock while the region and the direction stay the same. Otherwise the earlier
    ones finish first, since regions answer at different speeds. With reuse, which makes many small
    transfers, regions of one speed follow each other without a pause. A compact core works on a request
    where its sender holds it, and takes it only with the word found.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            requests=In(stream.Signature(layouts.state_request)),
            replies=Out(stream.Signature(layouts.state_reply)),
            access=Out(layouts.access),
            word=In(layouts.word),
            idle=In(1),
            open=Out(1),
            **({"issued": Out(1)} if layouts.external else {}),
        )

    @staticmethod
    def latency(layouts: Layouts, nodes: bool) -> int:
        timing = layouts.timing
        return timing.fan_out_clocks + RowPort.latency(timing, nodes) + timing.fan_in_clocks

    @staticmethod
    def reply_queue(layouts: Layouts) -> int:
        if layouts.timing.compact:
            return 1
        return 2 ** (_CHECKING + StatePort.latency(layouts, nodes=True) + 8).bit_length()

    @staticmethod
    def clearing_clocks(layouts: Layouts) -> int:
        first, others = _rows_to_clear(layouts)
        rows = first + (layouts.geometry.lane_capacity - 1) * others
        # The store clears its directory meanwhile.
        return max(rows, layouts.banks.rows * layouts.external) + settling_clocks(layouts)

    def build(self, m: Module, p: Pipeline) -> None:
        requests, layouts = self.requests, self.layouts
        p.taken, p.request = requests.valid & requests.ready, requests.payload
        self._serving = Signal(name="serving")
        regions, region = list(layouts.state.addressable.values()), requests.payload.region
        p.nodes = select(region, [r.name.startswith("level") for r in regions])
        p.members = select(region, [r.members for r in regions])
        p.rows = select(region, [r.rows for r in regions])
        p.last_word = select(region, [max(r.words - 1, 0) for r in regions])
        p.stored = select(region, [r.words > 0 for r in regions]) & (region < len(regions))
        p.advance()

        request, taken = p.request, p.taken
        p.valid = (
            (self._serving if p.compact else taken)
            & p.stored
            & (request.member < p.members)
            & ~(p.last_word < request.word)
        )
        p.row_exists = request.row < p.rows
        p.store = request.write & (request.word == p.last_word)
        p.slow, p.quick = taken & p.nodes, taken & ~p.nodes
        p.advance()

        access = {name: p.request[name] for name, _ in layouts.state_request}
        access |= {"valid": p.valid & p.row_exists, "store": p.store, "nodes": p.nodes}
        m.d[p.between] += self.access.eq(pack(layouts.access, access))
        if layouts.external:
            m.d.sync += self.issued.eq(p.taken)

        p.advance_to(_CHECKING + self.latency(layouts, nodes=False))
        quick = p.quick
        p.advance_to(_CHECKING + self.latency(layouts, nodes=True))
        depth = self.reply_queue(layouts)
        room = self._has_finished(m, taken) if p.compact else self._has_room(m, p, depth, taken)
        writing = self._serve(m, p, taken, room)
        word = p.registered("word", Mux(writing, 0, self.word))
        replies = queue(
            m, "replies", depth, p.registered("reply", quick | p.slow), layouts.state_reply(word), p.compact
        )
        wiring.connect(m, replies, wiring.flipped(self.replies))

    def _has_room(self, m: Module, p: Pipeline, depth: int, taken: Value) -> Value:
        """The count is two clocks behind, so the queue's last four places are held back."""
        unsent = outstanding(m, "unsent", depth - 1, taken, self.replies.valid & self.replies.ready)
        return p.registered("room", ~unsent[2:].all())

    def _has_finished(self, m: Module, taken: Value) -> Value:
        """Whether a compact core's request has been held for long enough, and its reply has a place."""
        held = Signal(_HELD_STEPS - 1)
        m.d.sync += held.eq(Mux(self._serving & ~taken, Cat(1, held), 0))
        return held[-1] & ~self.replies.valid

    def _serve(self, m: Module, p: Pipeline, taken: Value, room: Value) -> Value:
        """Decides when requests are taken. Returns whether those under way are writes."""
        requests, request = self.requests, self.requests.payload
        region, writing = Signal.like(request.region), Signal()
        alike = (request.region == region) & (request.write == writing)
        active = self.open | taken | self.access.clear
        if self.geometry.reuse:
            alike = (self._speed(request.region) == self._speed(region)) & (request.write == writing)
            slow = taken & self._speed(region).any() | self.access.clear
            quick = quiet_for(m, "quick_settling", settling_clocks(self.layouts, nodes=False), active)
            settled = quick & quiet_for(m, "settling", settling_clocks(self.layouts), slow)
        else:
            settled = quiet_for(m, "settling", settling_clocks(self.layouts), active)
        with m.FSM():
            with m.State("clear"):
                with m.If(self._clear(m, p)):
                    m.next = "cleared"
            with m.State("cleared"):
                with m.If(settled):
                    m.next = "open"
            with m.State("open"):
                m.d.comb += self.open.eq(1)
                with m.If(requests.valid):
                    m.next = "drain"
            with m.State("drain"):
                with m.If(settled & ~taken & self.idle):
                    m.d.sync += [region.eq(request.region), writing.eq(request.write)]
                    m.next = "serve"
            with m.State("serve"):
                m.d.comb += requests.ready.eq(room & alike)
                if p.compact:
                    m.d.comb += self._serving.eq(requests.valid & alike)
                with m.If(requests.valid & ~alike):
                    m.next = "drain"
                with m.Elif(~requests.valid & settled & ~taken):
                    m.next = "open"
        return writing

    def _speed(self, region: Value) -> Value:
        """Zero for the regions that answer soonest. Statistics may be in external memory."""
        names = self.layouts.state.addressable
        return select(region, [name.startswith("level") + 2 * (name == "statistics") for name in names])

    def _clear(self, m: Module, p: Pipeline) -> Value:
        """Zeroes one row of every memory in every lane. Returns whether it is the last."""
        first, others = _rows_to_clear(self.layouts)
        member, row = Signal(self.layouts.member), Signal(range(first))
        last_row = row == Mux(member == 0, first - 1, others - 1)
        access = dict.fromkeys(("valid", "clear", "store", "nodes"), 1) | {"member": member, "row": row}
        m.d[p.between] += self.access.eq(pack(self.layouts.access, access))
        with m.If(last_row):
            m.d.sync += [row.eq(0), member.eq(member + 1)]
        with m.Else():
            m.d.sync += row.eq(row + 1)
        return last_row & (member == self.geometry.lane_capacity - 1)
