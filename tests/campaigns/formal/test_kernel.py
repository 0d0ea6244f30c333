"""The Alveo kernel's queues have room, and its feeder keeps the stream rule."""

import pytest
from amaranth import Mux, Signal
from amaranth.lib import data

from arf_boards.alveo import bursts
from arf_boards.alveo.feeder import Feeder
from arf_hdl.gateware.layouts import struct
from campaigns.formal.proof import guard_queues, shrink, transfer

pytestmark = pytest.mark.campaign


@pytest.fixture
def small_pages(monkeypatch):
    burst = data.StructLayout({"last": 1})
    shrink(monkeypatch, PAGE_BEATS=2, _PAGE_BITS=1, _BURST=burst, QUEUE_BEATS=4, _MOST_WRITES=2, RUN_BITS=4)


def loaded_once(proof, load):
    loaded = Signal()
    proof.m.d.sync += loaded.eq(loaded | load)
    proof.assume(~(load & loaded))


def test_the_reader_has_room_for_all_that_it_asks_for(proof, tmp_path, monkeypatch, small_pages):
    guard_queues(monkeypatch, bursts, {"arrived": 4})
    reader = proof.add(bursts.Reader())
    loaded_once(proof, reader.load)
    owed = Signal(4)
    proof.m.d.sync += owed.eq(owed + Mux(transfer(reader.ar), reader.ar.len + 1, 0) - reader.r.valid)
    proof.assume(~reader.r.valid | owed.any())
    proof.sends(reader.beats.valid, reader.beats.ready, reader.beats.payload[0])
    proof.run(tmp_path, depth=14)


def test_the_writer_has_room_for_its_beats_and_bursts(proof, tmp_path, monkeypatch, small_pages):
    guard_queues(monkeypatch, bursts, {"queued": 4, "bursts": 2})
    writer = proof.add(bursts.Writer())
    for finished in (transfer(writer.aw), transfer(writer.w) & writer.w.last):
        proof.assume(~writer.b.valid | proof.count(finished, writer.b.valid, 2).any())
    proof.reaches(writer.b.valid)
    proof.run(tmp_path, depth=14)


def test_the_feeder(proof, tmp_path, monkeypatch):
    shrink(monkeypatch, BEAT_BITS=32, BEAT_BYTES=4, REGISTER_BITS=3)
    item, reply = {"predict": 1, "label": 9}, {"label": 9}
    feeder = proof.add(Feeder((item, reply), struct(**item), struct(**reply)))
    loaded_once(proof, feeder.load)
    proof.sends_on(feeder.items)
    proof.sends_on(feeder.to_write)
    proof.run(tmp_path, depth=12)
