from random import Random

import pytest

from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.storage import RegionMemory, RegionRegisters, Table
from arf_hdl.timing import PLAIN_REVISIT, READ_LATENCY
from hdl.gateware.harness import REVISITS, Bench, bench_of, decode, paced, tiny

pytestmark = pytest.mark.usefixtures("undefined_collisions")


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
