"""The streams and the request buffer of the serial link."""

import pytest

from arf_boards.link import receiver as receiver_module
from arf_boards.link.executor import Executor
from arf_boards.link.framing import Framer
from arf_boards.link.protocol import Identity
from arf_boards.link.sender import Sender
from campaigns.formal.proof import spy
from hdl.gateware.harness import least, least_spec

pytestmark = pytest.mark.campaign


def test_the_receiver_overwrites_no_request_that_is_unread(proof, tmp_path, monkeypatch):
    rings, size = spy(monkeypatch, receiver_module, "Ring"), 8
    receiver = proof.add(receiver_module.Receiver(size))
    (ring,), symbols = rings, receiver.symbols
    spaced = proof.clocks_since(symbols.valid, 3) == 3  # a byte on the line takes 40 clocks or more
    proof.assume(~symbols.valid | spaced)

    unread = (ring.end - ring.position)[: len(ring.position)]
    ahead = (ring.write_offset - ring.position)[: len(ring.position)]
    proof.holds(unread <= size)
    proof.holds(~ring.write | (unread <= ahead) & (ahead < size))
    proof.sends_on(receiver.requests, unless=proof.past(receiver.control.open))
    proof.hint((symbols.valid == spaced) & receiver.intact)
    proof.reaches(ring.write & (ahead == size - 1))
    proof.run(tmp_path, depth=66)


def test_the_executor(proof, tmp_path):
    executor = proof.add(Executor(least()))
    proof.sends_on(executor.samples)
    proof.sends_on(executor.state_requests)
    proof.run(tmp_path, depth=12)


def test_the_sender_never_withdraws_an_offer(proof, tmp_path):
    """Its symbol is the latest, and may change until the framer takes it."""
    symbols = proof.add(Sender(Identity.of(least_spec(), 8))).symbols
    proof.sends(symbols.valid, symbols.ready, 0)
    proof.run(tmp_path, depth=6)


def test_the_framer(proof, tmp_path):
    proof.sends_on(proof.add(Framer()).line)
    proof.run(tmp_path, depth=8)
