"""The boxes of the block diagram, joined."""

from collections.abc import Callable
from typing import Any

from amaranth import (
    Cat,
    Module,
    Mux,
    Signal,
    Value,
)
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block, StatefulBlock
from arf_hdl.gateware.broadcast import Broadcast
from arf_hdl.gateware.external import ExternalStore
from arf_hdl.gateware.external.interface import memory_signature
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import either, pack
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import quiet_for
from arf_hdl.gateware.state_port.cycle_counters import CycleCounters
from arf_hdl.gateware.state_port.port import StatePort, settling_clocks
from arf_hdl.gateware.vote_collection import VoteCollection
from arf_hdl.timing import LANE_GROUP

LaneFactory = Callable[[Layouts], Any]


def forest_ports(layouts: Layouts) -> dict[str, wiring.Member]:
    return {
        "samples": In(stream.Signature(layouts.sample)),
        "results": Out(stream.Signature(layouts.result)),
        "state_requests": In(stream.Signature(layouts.state_request)),
        "state_replies": Out(stream.Signature(layouts.state_reply)),
        **({"memory": Out(memory_signature(layouts.banks.count))} if layouts.external else {}),
    }


class Forest(Block):
    """The lanes, between the broadcast of samples and the collection of votes.

    It has the streams of `ForestCore`, which gives it a reset that outlasts its pipelines, and its steps.
    """

    def __init__(self, layouts: Layouts, lane: LaneFactory) -> None:
        self._lane = lane
        super().__init__(layouts, **forest_ports(layouts))

    def build(self, m: Module, p: Pipeline) -> None:
        layouts, counts = self.layouts, self.geometry.lane_members
        m.submodules.state_port = port = StatePort(layouts)
        m.submodules.broadcast = broadcast = Broadcast(layouts)
        m.submodules.vote_collection = votes = VoteCollection(layouts)
        wiring.connect(m, wiring.flipped(self.samples), broadcast.samples)
        wiring.connect(m, broadcast.tickets, votes.tickets)
        wiring.connect(m, votes.results, wiring.flipped(self.results))
        wiring.connect(m, wiring.flipped(self.state_requests), port.requests)

        lanes = [self._lane(layouts) for _ in counts]
        m.submodules.counters = counters = CycleCounters(layouts)
        jobs = self._fan_out(m, "job", Cat(broadcast.job_valid, broadcast.job))
        accesses = self._fan_out(m, "access", port.access.as_value())
        for number, lane in enumerate(lanes):
            m.submodules[f"lane{number}"] = lane
            place = {"first_member": self.geometry.first_members[number], "last_member": counts[number] - 1}
            m.d.comb += [
                *(getattr(lane, name).eq(place[name]) for name in place if name in lane.signature.members),
                Cat(lane.job_valid, lane.job).eq(jobs[number]),
                lane.access.eq(accesses[number]),
                votes.scores_valid[number].eq(lane.scores_valid),
                votes.scores[number].eq(lane.scores),
                counters.activity[number].eq(lane.activity),
            ]

        crowded = Signal()
        if not self.timing.job_queue:
            m.d.sync += crowded.eq(self.samples.valid & self.samples.ready | crowded & ~lanes[0].started)
        is_open, busy = port.open & ~crowded, self._fan_in(p, "busy", [~lane.idle for lane in lanes])
        replies = port.replies
        if layouts.external:
            store = self._add_store(m, lanes, port, busy)
            is_open, busy, replies = is_open & store.open, busy | store.busy, store.replies
        wiring.connect(m, replies, wiring.flipped(self.state_replies))
        m.d.comb += [
            broadcast.open.eq(is_open),
            counters.full.eq(votes.full),
            counters.blocked.eq(votes.blocked),
            port.idle.eq(~p.registered("busy", busy)),
        ]
        lanes_word = self._fan_in(p, "word", [lane.word for lane in lanes])
        shared_word = self._shared_word(
            m, p, port.access, [broadcast] if p.compact else [broadcast, counters]
        )
        m.d.comb += port.word.eq(p.registered("word", lanes_word | shared_word))

    def _add_store(self, m: Module, lanes: list[Any], port: StatePort, lanes_busy: Value) -> ExternalStore:
        m.submodules.store = store = ExternalStore(self.layouts)
        wiring.connect(m, port.replies, store.on_time)
        wiring.connect(m, store.banks, wiring.flipped(self.memory.banks))
        m.d.comb += [
            store.issued.eq(port.issued),
            store.access.eq(port.access),
            self.memory.error.eq(store.error),
        ]
        for number, bits in enumerate(self._fan_out(m, "fetched", store.fetched.as_value())):
            fetched, lane = self.layouts.store_answer(bits), lanes[number].store
            wiring.connect(m, lane.updates, store.updates[number])
            m.d.comb += [
                lane.arrived.eq(fetched.valid & (fetched.client == number)),
                lane.row.eq(fetched.row),
            ]

        entering = [source.valid & source.ready for source in (self.samples, self.state_requests)]
        working = Cat(*entering, lanes_busy, store.busy).any()
        m.d.comb += self.memory.idle.eq(quiet_for(m, "working", settling_clocks(self.layouts), working))
        return store

    def _fan_out(self, m: Module, name: str, value: Value) -> list[Value]:
        """A copy for each lane, through registers that let a group of lanes sit on another die."""
        lanes = self.geometry.lanes
        if not self.timing.fan_out_clocks:
            return [value] * lanes
        trunk = Signal.like(value, name=f"{name}_trunk", reset_less=True)
        branches = [
            Signal.like(trunk, name=f"{name}_branch{n}", attrs={"keep": "true"})
            for n in range(-(-lanes // LANE_GROUP))
        ]
        m.d.sync += [trunk.eq(value), *(branch.eq(trunk) for branch in branches)]
        return [branches[lane // LANE_GROUP] for lane in range(lanes)]

    def _fan_in(self, p: Pipeline, name: str, values: list[Value]) -> Value:
        """The OR of all lanes, one clock short of `fan_in_clocks`."""
        while len(values) > 1:
            groups = range(0, len(values), LANE_GROUP)
            values = [p.registered(name, either(values[start : start + LANE_GROUP])) for start in groups]
        return values[0]

    def _shared_word(self, m: Module, p: Pipeline, access: data.View, parts: list[StatefulBlock]) -> Value:
        """The regions outside the lanes have rows of one word, and answer as late as the lanes do."""
        p.shared = access.valid & ~access.nodes
        fields = {name: access[name] for name in ("data", "row", "region", "valid", "clear")}
        row_access = pack(self.layouts.row_access, fields | {"write": access.valid & access.store})
        m.d.comb += [part.access.eq(row_access) for part in parts]
        p.advance(StatefulBlock.ACCESS_LATENCY)
        p.word = Mux(p.shared, either([part.found[: self.layouts.word] for part in parts]), 0)
        p.advance_to(StatePort.latency(self.layouts, nodes=False) - 1)
        return p.word
