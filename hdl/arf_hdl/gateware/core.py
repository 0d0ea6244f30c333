"""The whole forest."""

from collections.abc import Callable
from typing import Any

from amaranth import (
    Cat,
    ClockDomain,
    ClockSignal,
    DomainRenamer,
    EnableInserter,
    Module,
    Mux,
    ResetSignal,
    Signal,
    Value,
)
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.broadcast import Broadcast
from arf_hdl.gateware.external import ExternalStore
from arf_hdl.gateware.external.interface import memory_signature
from arf_hdl.gateware.lane import Lane, pipeline_length
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.block import Block, StatefulBlock
from arf_hdl.gateware.parts.logic import either, pack
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import quiet_for
from arf_hdl.gateware.state_port.cycle_counters import CycleCounters
from arf_hdl.gateware.state_port.port import StatePort, settling_clocks
from arf_hdl.gateware.stepping import Stepping
from arf_hdl.gateware.vote_collection import VoteCollection
from arf_hdl.spec import Spec
from arf_hdl.timing import LANE_GROUP

LaneFactory = Callable[[Layouts], Any]


def _ports(layouts: Layouts) -> dict[str, wiring.Member]:
    return {
        "samples": In(stream.Signature(layouts.sample)),
        "results": Out(stream.Signature(layouts.result)),
        "state_requests": In(stream.Signature(layouts.state_request)),
        "state_replies": Out(stream.Signature(layouts.state_reply)),
        **({"memory": Out(memory_signature(layouts.banks.count))} if layouts.external else {}),
    }


class ForestCore(Block):
    """An Adaptive Random Forest that predicts and learns.

    Each sample with `predict` set gives one result, in order. Results depend on the specification and
    the samples alone, never on stalls. After a reset of any length the core takes nothing while it clears
    its memories. `lane` makes each lane; the Verilog export uses it to share one module among them.

    With `statistics_banks`, the port `memory` has an AXI4 master for each bank.
    """

    def __init__(self, spec: Spec, *, lane: LaneFactory = Lane) -> None:
        self._lane = lane
        layouts = Layouts(spec)
        super().__init__(layouts, **_ports(layouts))

    def build(self, m: Module, p: Pipeline) -> None:
        # Pipeline registers have no reset, so the rest is held in reset until they have been flushed.
        countdown = Signal(range(_flush_clocks(self.layouts) + 1), init=_flush_clocks(self.layouts))
        flushing = Signal(init=1)
        m.d.sync += [countdown.eq(countdown - countdown.any()), flushing.eq(countdown.any())]
        m.domains.flushed = ClockDomain(local=True)
        m.d.comb += [ClockSignal("flushed").eq(ClockSignal()), ResetSignal("flushed").eq(flushing)]

        forest = _Forest(self.layouts, self._lane)
        shown = self if p.compact else forest
        m.d.comb += [
            forest.samples.payload.eq(self.samples.payload),
            forest.state_requests.payload.eq(self.state_requests.payload),
            # An empty queue shows whatever its memory held at power-up.
            self.results.payload.eq(Mux(shown.results.valid, forest.results.payload, 0)),
            self.state_replies.payload.eq(Mux(shown.state_replies.valid, forest.state_replies.payload, 0)),
        ]
        if p.compact:
            self._join_in_steps(m, forest, flushing)
        else:
            self._join(m, forest, flushing)

    def _join_in_steps(self, m: Module, forest: "_Forest", flushing: Value) -> None:
        stepping = Stepping(m, self.timing.step_clocks, flushing)
        m.submodules.forest = DomainRenamer("flushed")(EnableInserter(stepping.step)(forest))
        stepping.enter(self.samples, forest.samples)
        stepping.enter(self.state_requests, forest.state_requests)
        stepping.leave(forest.results, self.results)
        stepping.leave(forest.state_replies, self.state_replies)

    def _join(self, m: Module, forest: "_Forest", flushing: Value) -> None:
        m.submodules.forest = DomainRenamer("flushed")(forest)
        if self.layouts.external:
            wiring.connect(m, forest.memory, wiring.flipped(self.memory))
        for source, sink in (
            (self.samples, forest.samples),
            (forest.results, self.results),
            (self.state_requests, forest.state_requests),
            (forest.state_replies, self.state_replies),
        ):
            m.d.comb += [
                sink.valid.eq(source.valid & ~flushing),
                source.ready.eq(sink.ready & ~flushing),
            ]


def _flush_clocks(layouts: Layouts) -> int:
    """Covers a lane, and then the split engine or the vote collection."""
    return pipeline_length(layouts.timing) + 48


def reset_clocks(layouts: Layouts) -> int:
    """From the end of a reset until the core takes samples, give or take a few."""
    return _flush_clocks(layouts) + StatePort.clearing_clocks(layouts) * layouts.timing.step_clocks


class _Forest(Block):
    """The lanes, between the broadcast of samples and the collection of votes."""

    def __init__(self, layouts: Layouts, lane: LaneFactory) -> None:
        self._lane = lane
        super().__init__(layouts, **_ports(layouts))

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
            m.d.comb += [
                lane.first_member.eq(self.geometry.first_members[number]),
                lane.last_member.eq(counts[number] - 1),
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
