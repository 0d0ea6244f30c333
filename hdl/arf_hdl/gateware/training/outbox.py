"""A lane's end of the store in external memory."""

from amaranth import Cat, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import Out

from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import pack
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import outstanding, queue
from arf_hdl.gateware.training.statistics import Statistics
from arf_hdl.geometry import index_bits
from arf_hdl.state.banks import FETCH_AHEAD

_STAGES = 24  # at most, besides the inference engine's, from a sample's start until `room` knows of it
_BACKLOG = 64  # updates, at least, that may wait before samples are held back


def _reserve(layouts: Layouts) -> int:
    """Updates that can still come after the last clock in which there was room."""
    return layouts.geometry.lane_trees + layouts.timing.inference_clocks + _STAGES + FETCH_AHEAD


def outbox_depth(layouts: Layouts) -> int:
    return 2 ** index_bits(_reserve(layouts) + _BACKLOG)


def outbox_ports(layouts: Layouts) -> dict[str, wiring.Member]:
    return {"store": Out(layouts.store_port), "room": Out(1), "empty": Out(1)} if layouts.external else {}


class ExternalStatistics(Statistics):
    """Queues each count for the `store`, and in other clocks the split engine's reads, which so follow them.

    The pipeline cannot stop, so a sample may start only while there is `room` for all that it could add.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(layouts, **outbox_ports(layouts))

    def _address(self, m: Module, p: Pipeline, address: Value) -> None:
        p.address, p.queued = address, p.order.count | self.spare.counters.read

    def _count(self, m: Module, p: Pipeline, passed: list[Value]) -> None:
        order, depth, updates = p.order, outbox_depth(self.layouts), self.store.updates
        update = {"address": p.address, "write": order.count, "blank": order.count & ~order.present}
        update |= {"weight": Mux(order.count, order.weight, 0), "passed": Mux(order.count, Cat(passed), 0)}
        p.update = pack(self.layouts.update, update)
        p.advance()

        wiring.connect(m, queue(m, "outbox", depth, p.queued, p.update), wiring.flipped(updates))
        level = outstanding(m, "level", depth, p.queued, updates.valid & updates.ready)
        m.d.sync += [self.room.eq(level < depth - _reserve(self.layouts)), self.empty.eq(level == 0)]
        m.d.comb += [
            self.spare.counters.arrived.eq(self.store.arrived),
            self.spare.counters.row.eq(self.store.row),
        ]
