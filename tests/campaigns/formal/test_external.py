"""No queue of the store in external memory overflows, however late the memory answers."""

import pytest

from arf_hdl.gateware.external import bank, state_access, updater
from arf_hdl.gateware.state_port.port import StatePort
from campaigns.formal.proof import guard_queues, shrink, transfer
from hdl.gateware.harness import least

pytestmark = pytest.mark.campaign


def test_a_bank_has_room_for_a_window_of_reads_and_of_writes(proof, tmp_path, monkeypatch):
    shrink(monkeypatch, WINDOW=2)
    guard_queues(monkeypatch, bank, {"arrived": 2, "unsent": 2})
    master = proof.add(bank.Bank(least(statistics_banks=1)), write_row=0)
    axi = master.port.axi
    proof.assume(~master.read | (proof.count(master.read, transfer(master.rows), 2) < 2))
    proof.assume(~master.write | (proof.count(master.write, master.confirmed, 2) < 2))
    proof.assume(~axi.r.valid | axi.r.last & proof.count(transfer(axi.ar), axi.r.valid, 2).any())
    for channel in (axi.aw, axi.w):
        proof.assume(~axi.b.valid | proof.count(transfer(channel), axi.b.valid, 2).any())
    proof.reaches(master.confirmed)
    proof.run(tmp_path, depth=12)


def test_the_updater_has_room_for_every_access_whatever_its_bank_does(proof, tmp_path, monkeypatch):
    class AnyBank(bank.Bank):
        def build(self, m, p):
            m.d.comb += [self.rows.valid.eq(proof.free(1)), self.confirmed.eq(proof.free(1))]

    shrink(monkeypatch, WINDOW=2)
    monkeypatch.setattr(updater, "Bank", AnyBank)
    guard_queues(monkeypatch, updater, {})
    proof.add(updater.Updater(least(statistics_banks=1)))
    proof.run(tmp_path, depth=20)


def test_state_accesses_have_room_while_the_port_has_room_for_their_replies(proof, tmp_path, monkeypatch):
    monkeypatch.setattr(StatePort, "reply_queue", staticmethod(lambda layouts: 2))
    guard_queues(monkeypatch, state_access, {"requests": 2, "kinds": 2, "words": 2})
    layouts = least(statistics_banks=1)
    access = proof.add(state_access.StateAccess(layouts))
    proof.assume(~access.issued | (proof.count(access.issued, transfer(access.replies), 2) < 2))
    proof.assume(~access.answer.valid | proof.count(transfer(access.accesses), access.answer.valid, 2).any())
    proof.receives_on(access.on_time)
    proof.sends_on(access.replies)
    proof.sends_on(access.accesses)
    proof.run(tmp_path, depth=14)
