from random import Random

import pytest

from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import struct
from arf_hdl.gateware.parts import memory
from arf_hdl.gateware.parts.memory import Rows
from arf_hdl.gateware.storage import RegionMemory, RegionRegisters, Table
from arf_hdl.timing import PLAIN_REVISIT, READ_LATENCY
from hdl.gateware.collisions import garble_collisions
from hdl.gateware.harness import REVISITS, Bench, bench_of, decode, paced, tiny

ROW = struct(number=16)


@pytest.fixture(autouse=True)
def _undefined_collisions(monkeypatch):
    garble_collisions(monkeypatch)


def check_rows(depth, addresses, *, registered=True, forwarded=0):
    """Reads, blanks and writes at random in every clock, against a dict."""
    rng, clocks = Random(0), range(300)
    reads, blanks = rng.choices(addresses, k=len(clocks)), [rng.random() < 0.1 for _ in clocks]
    writes = [(rng.choice(addresses), clock + 1) if rng.random() < 0.7 else None for clock in clocks]
    items = [{"read_address": read, "blank": blank} for read, blank in zip(reads, blanks, strict=True)]
    for item, write in zip(items, writes, strict=True):
        address, number = write or (rng.choice(addresses), 2**16 - 1)
        item |= {"write": bool(write), "write_address": address, "write_row": number}
    bench = Bench(Rows(ROW, depth, registered=registered, forwarded=forwarded))
    results = bench.pipe(items, ["row"], 1 + registered, late={"blank": 1}, spacing=1)
    for clock, read, blank, result in zip(clocks, reads, blanks, results, strict=True):
        if blank:
            assert result.row.number == 0, clock
        elif forwarded or writes[clock] != (read, clock + 1):
            assert result.row.number == dict(filter(None, writes[: clock + forwarded])).get(read, 0), clock


@pytest.mark.parametrize("registered", [True, False])
@pytest.mark.parametrize("forwarded", [0, 1, 2])
@pytest.mark.parametrize("depth", [1, 5])
def test_a_read_sees_earlier_writes_and_those_that_are_forwarded(depth, registered, forwarded):
    check_rows(depth, range(depth), registered=registered, forwarded=forwarded)


@pytest.mark.parametrize(
    ("depth", "options", "banks"),
    [
        (1280, {}, [1024, 256]),
        (1536, {}, [1024, 512]),
        (1537, {}, [1537]),
        (1280, {"forwarded": 1}, [1280]),
        (1280, {"registered": False}, [1280]),
    ],
)
def test_an_odd_depth_is_two_banks_that_act_as_one(monkeypatch, depth, options, banks):
    depths, ram = [], memory.ram
    monkeypatch.setattr(memory, "ram", lambda *arguments: depths.append(arguments[-1]) or ram(*arguments))
    # Rows of the second bank, and those of the first with the same low bits.
    check_rows(depth, [0, 1, depth - 1025, 1023, 1024, 1025, depth - 1], **options)
    assert depths == banks


def test_a_collision_reads_as_neither_the_old_row_nor_the_new_in_these_tests():
    items = [{"write": 1, "write_address": 2, "write_row": 7}]
    items += [{"write": 1, "write_address": 2, "write_row": 9, "read_address": 2}, {"read_address": 2}]
    _, collided, after = Bench(Rows(ROW, 4)).pipe(items, ["row"], READ_LATENCY, spacing=1)
    assert collided.row.number not in (7, 9)
    assert after.row.number == 9


@pytest.mark.parametrize("kind", [RegionMemory, RegionRegisters])
def test_ports_and_state_bus_see_the_same_rows(kind):
    layouts, rng = tiny(classes=9), Random(0)
    assert layouts.state["statistics"].words > 1
    bench, layout = Bench(kind(layouts, "statistics")), layouts.row("statistics")
    rows = [decode(layout, rng.getrandbits(layout.size)) for _ in range(bench.dut.depth)]
    for address in range(0, len(rows), 2):
        bench.load("statistics", address, **rows[address])
        bench.pipe([{"write": 1, "write_address": address + 1, "write_row": rows[address + 1]}], [], 0)
    reads = bench.pipe([{"read_address": n} for n in range(len(rows))], ["row"], READ_LATENCY, spacing=1)
    assert [read.row for read in reads] == rows
    assert [bench.read("statistics", address) for address in range(len(rows))] == rows


@pytest.mark.parametrize("kind", [RegionMemory, RegionRegisters])
def test_a_region_ignores_other_regions_but_obeys_a_clear(kind):
    bench = Bench(kind(tiny(), "generators"))
    bench.load("generators", 1, word=11)
    bench.load("generators", 3, word=33)
    bench.load("standing", 1, trust=1)
    assert bench.read("standing", 1).trust == 0
    bench.pipe([{"access": {"valid": 1, "write": 1, "clear": 1, "member": 1, "row": 1}}], [], 0)
    assert [bench.read("generators", tree).word for tree in range(4)] == [0, 11, 0, 0]


def test_registers_show_every_row_at_once_and_change_single_bits():
    bench = Bench(RegionRegisters(tiny(), "schedule"))
    for tree in range(4):
        bench.load("schedule", tree, raised=tree + 5, pending=tree % 2)
    assert [bench.read("schedule", tree).raised for tree in range(4)] == [5, 6, 7, 8]
    bench.pipe([{"set_bits": [{"pending": 1}], "clear_bits": [0, 0, 0, {"pending": 1}]}], [], 0)
    contents = bench.get(bench.dut.contents)
    assert [row.only("raised", "pending") for row in contents] == [(5, 1), (6, 1), (7, 0), (8, 0)]


@pytest.mark.parametrize("revisit", REVISITS)
@pytest.mark.parametrize("clocks", range(READ_LATENCY, PLAIN_REVISIT))
def test_table_writes_a_row_in_time_for_the_next_visit_and_refuses_to_be_later(revisit, clocks):
    def build(self, m, p):
        p.valid = self.valid
        table = Table(self, m, p, "generators", self.tree)
        p.advance(clocks)
        table.write(p.valid, table.row.word + 1)
        p.advance_to(PLAIN_REVISIT)
        with pytest.raises(AssertionError, match="stale row"):
            table.write(p.valid, 0)

    # Each tree comes back after `revisit` clocks or a few more, with other trees in between.
    rng, visits = Random(0), [None] * revisit
    for _ in range(150):
        rested = [tree for tree in range(3) if tree not in visits[1 - revisit :]]
        visits.append(rng.choice(rested) if rested and rng.random() < 0.8 else None)
    bench = bench_of(build, StatefulBlock, paced(revisit), valid=1, tree=2)
    items = [{"valid": tree is not None, "tree": tree or 0} for tree in visits]
    bench.pipe(items, [], PLAIN_REVISIT, spacing=1)
    assert [bench.read("generators", tree).word for tree in range(4)] == list(map(visits.count, range(4)))


@pytest.mark.parametrize("revisit", REVISITS)
def test_a_table_blanks_even_a_row_that_is_forwarded(revisit):
    def build(self, m, p):
        p.valid, p.afresh = self.valid, self.afresh
        table = Table(self, m, p, "generators", self.tree)
        p.advance()
        table.blank(p.afresh)
        p.advance_to(PLAIN_REVISIT - 1)
        table.write(p.valid, table.row.word + 1)

    bench = bench_of(build, StatefulBlock, paced(revisit), valid=1, afresh=1, tree=2)
    bench.pipe([{"valid": 1, "tree": 2, "afresh": n == 4} for n in range(7)], [], PLAIN_REVISIT)
    assert bench.read("generators", 2).word == 3
