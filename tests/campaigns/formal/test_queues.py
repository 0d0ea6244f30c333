"""No queue overflows, though none can push back."""

import pytest
from amaranth import Cat

from arf_hdl.gateware import vote_collection
from arf_hdl.gateware.layouts import struct
from arf_hdl.gateware.parts.queue import queue
from arf_hdl.gateware.state_port import port as state_port
from campaigns.formal.proof import guard_queues
from hdl.gateware.harness import BINARY, tiny

pytestmark = pytest.mark.campaign


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_a_queue_within_its_depth_gives_every_item_once_and_in_order(proof, tmp_path, depth, compact):
    push, ready = proof.free(1), proof.free(1)
    pushed = proof.count(push, 0, 6)
    output = queue(proof.m, "queue", depth, push, struct(number=3)(pushed), compact)
    proof.m.d.comb += output.ready.eq(ready)
    taken = output.valid & ready
    level = proof.count(push, taken, depth)
    proof.assume(~push | (level < depth) | taken)

    proof.holds(~output.valid | level.any() & (output.payload.number == proof.count(taken, 0, 6)))
    waiting = level.any() & ~output.valid
    for _ in range(depth + 1):
        waiting = proof.past(waiting) & level.any() & ~output.valid
    proof.holds(~waiting)
    proof.sends_on(output)
    proof.reaches(taken & (level == depth))
    proof.run(tmp_path, depth=12)


def test_vote_collection_has_room_for_every_ticket_that_it_takes(proof, tmp_path, monkeypatch):
    monkeypatch.setattr(vote_collection, "RESULT_QUEUE", 4)
    guard_queues(monkeypatch, vote_collection, {"tickets": 2, "results": 3})
    layouts = tiny(features=BINARY, classes=2, lanes=2, queue=2, tag_bits=0)
    votes = proof.add(vote_collection.VoteCollection(layouts), scores=0)
    admitted = votes.tickets.valid & votes.tickets.ready
    for answered in votes.scores_valid:
        owed = proof.count(admitted, answered, 2)
        proof.assume(~answered | owed.any())
        proof.holds(owed <= 2)
    proof.sends_on(votes.results)
    proof.run(tmp_path, depth=25)


def test_the_state_port_has_room_for_every_reply(proof, tmp_path, monkeypatch):
    monkeypatch.setattr(state_port.StatePort, "latency", staticmethod(lambda layouts, nodes: 1 + nodes))
    monkeypatch.setattr(state_port.StatePort, "reply_queue", staticmethod(lambda layouts: 8))
    monkeypatch.setattr(state_port, "_rows_to_clear", lambda layouts: (1, 1))
    monkeypatch.setattr(state_port, "settling_clocks", lambda layouts: 7)
    guard_queues(monkeypatch, state_port, {"replies": 5})
    port = proof.add(state_port.StatePort(tiny(trees=1)), word=0)
    proof.sends_on(port.replies)
    proof.holds(Cat(port.open, port.requests.ready) != 0b11)
    proof.run(tmp_path, depth=40)
