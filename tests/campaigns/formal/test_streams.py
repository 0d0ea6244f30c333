"""An offer on any output stays, unchanged, until it is taken."""

import pytest
from amaranth import Cat

from arf_boards.alveo.bursts import Reader, Writer
from arf_boards.alveo.gearbox import Gearbox
from arf_hdl.gateware import ForestCore
from arf_hdl.gateware.axi.lite import AxiLiteBridge
from arf_hdl.gateware.control_block import ControlBlock
from arf_hdl.gateware.external.bank import Bank
from arf_hdl.gateware.external.merge import Merge
from arf_hdl.gateware.layouts import struct
from campaigns.formal.proof import shrink, transfer
from hdl.gateware.harness import least, least_spec, tiny

pytestmark = pytest.mark.campaign


@pytest.mark.parametrize("queue", [2, 1], ids=["pipelined", "compact"])
@pytest.mark.parametrize("stream", ["results", "state_replies"])
def test_the_whole_core(proof, tmp_path, monkeypatch, stream, queue):
    # The waits after a reset, and steps of their real length, would put the covers out of reach.
    shrink(monkeypatch, _flush_clocks=lambda layouts: 1, settling_clocks=lambda layouts: 1)
    shrink(monkeypatch, _rows_to_clear=lambda layouts: (1, 1), _SETTLING=-5)
    core = proof.add(ForestCore(least_spec(queue=queue)))
    proof.sends_on(getattr(core, stream))
    asking, other = (core.samples, core.state_requests)[:: 1 if stream == "results" else -1]
    proof.hint(
        asking.valid & (asking.payload.as_value() == 1) & ~other.valid & (other.payload.as_value() == 0)
    )
    proof.run(tmp_path, depth=50)


def test_the_control_block(proof, tmp_path):
    block = proof.add(ControlBlock(least()))
    requests, replies = block.state_requests, block.state_replies
    unanswered = proof.count(transfer(requests), replies.valid, 1)
    proof.assume(~replies.valid | unanswered.any())
    proof.holds(~replies.valid | replies.ready)
    proof.sends_on(requests)
    proof.run(tmp_path, depth=8)


@pytest.mark.parametrize(("in_bits", "out_bits"), [(1, 3), (3, 1), (2, 2)])
def test_a_gearbox(proof, tmp_path, in_bits, out_bits):
    proof.sends_on(proof.add(Gearbox(in_bits, out_bits)).output)
    proof.run(tmp_path, depth=8)


def test_the_register_bus(proof, tmp_path):
    axi = proof.add(AxiLiteBridge(4)).axi
    proof.sends(axi.bvalid, axi.bready, axi.bresp)
    proof.sends(axi.rvalid, axi.rready, Cat(axi.rdata, axi.rresp))
    proof.run(tmp_path, depth=12)


def test_the_master_of_a_bank(proof, tmp_path, monkeypatch):
    monkeypatch.setattr("arf_hdl.gateware.external.bank.WINDOW", 2)
    axi = proof.add(Bank(tiny(statistics_banks=1))).port.axi
    for channel in (axi.ar, axi.aw, axi.w):
        proof.sends_on(channel)
    proof.run(tmp_path, depth=8)


@pytest.mark.parametrize(("master", "channels"), [(Reader, ["ar"]), (Writer, ["aw", "w"])])
def test_the_masters_of_the_kernel(proof, tmp_path, monkeypatch, master, channels):
    monkeypatch.setattr("arf_boards.alveo.bursts.QUEUE_BEATS", 64)
    master = proof.add(master())
    for channel in channels:
        proof.sends_on(getattr(master, channel))
    proof.run(tmp_path, depth=10)


def test_a_merge_loses_nothing_and_keeps_each_sources_order(proof, tmp_path):
    merge = proof.add(Merge(struct(number=2, side=1)))
    merged = merge.merged
    proof.sends_on(merged)
    for side, source in enumerate(merge.sources):
        given = merged.valid & merged.ready & (merged.payload.side == side)
        sent, received = (proof.count(event, 0, 2) for event in (source.valid & source.ready, given))
        proof.assume(source.payload.as_value() == Cat(sent, side))
        proof.holds(~given | (merged.payload.number == received))
        proof.reaches(given & (received == 3))
    proof.run(tmp_path, depth=10)
