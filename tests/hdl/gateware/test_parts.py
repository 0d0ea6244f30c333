from operator import add
from random import Random

import pytest
from amaranth import Module, Signal, signed

from arf_hdl.gateware.layouts import struct
from arf_hdl.gateware.parts.block import Block, StatefulBlock
from arf_hdl.gateware.parts.logic import either, lowest_set, pack, replace, select, vector
from arf_hdl.gateware.parts.pipeline import REVISIT, Pipeline
from arf_hdl.gateware.parts.queue import outstanding, queue, quiet_for
from arf_hdl.gateware.parts.storage import READ_LATENCY, RegionMemory, Table, region_registers
from hdl.gateware.harness import Bench, decode, tiny


def bench_of(build, base=Block, **ports):
    """A bench for a block that `build` describes. `ports` are the shapes of its signals."""
    block = type("Example", (base,), {"build": build})(tiny())
    vars(block).update({name: Signal(shape, name=name) for name, shape in ports.items()})
    return Bench(block)


def test_pipeline_values_stay_with_their_item():
    def build(self, m, p):
        p.x = self.x
        p.advance()
        p.reduce("total", [p.x, p.x * 2, -p.x * 8], add)
        p.expect("late", self.late, after=1)
        p.advance_to(5)
        m.d.comb += self.y.eq(p.total + p.late - p.x)

    items = [{"x": x, "late": 7 - x} for x in range(-8, 8)]
    bench = bench_of(build, x=signed(4), late=4, y=signed(10))
    results = bench.pipe(items, ["y"], 5, late={"late": 4}, spacing=1)
    assert [result.y for result in results] == [item["late"] - 6 * item["x"] for item in items]


def test_pipeline_holds_a_value_from_one_first_visit_to_the_next():
    def build(self, m, p):
        p.op = self.op
        m.d.comb += self.held.eq(p.hold("held", self.x))

    items = [{"op": {"first": x % 3 == 1}, "x": x} for x in range(1, 8)]
    results = bench_of(build, op=struct(first=1), x=4, held=4).pipe(items, ["held"], 1, spacing=1)
    assert [result.held for result in results] == [1, 1, 1, 4, 4, 4, 7]


def test_pipeline_refuses_to_go_back_or_to_read_ahead():
    p = Pipeline()
    p.expect("row", Signal(), after=2)
    p.advance()
    with pytest.raises(AssertionError, match="row is not known until stage 2"):
        p["row"]
    with pytest.raises(AssertionError, match="stage 0 has passed"):
        p.advance_to(0)


@pytest.mark.parametrize("count", [1, 2, 3, 5, 8])
def test_trees_of_logic_take_any_number_of_inputs(count):
    bench, bits, index = Bench(Module()), Signal(count), Signal(range(count))
    for n in range(count):
        bench.set(index, n)
        assert bench.get(select(index, range(10, 10 + count))) == 10 + n
    lowest, any_set = lowest_set(list(bits)), either(list(bits))
    assert bench.get(any_set) == 0
    for value in range(1, 2**count):
        bench.set(bits, value)
        assert (1 << bench.get(lowest), bench.get(any_set)) == (value & -value, 1)


def test_pack_cuts_extends_and_zeroes_fields():
    layout = struct(cut=2, extended=signed(6), omitted=3, items=vector([1, 4]))
    bench, packed = Bench(Module()), pack(layout, {"cut": 7, "extended": -2, "items": [1, 9]})
    assert bench.get(packed) == {"cut": 3, "extended": -2, "omitted": 0, "items": [1, 9]}
    assert bench.get(replace(packed, omitted=5)) == bench.get(packed) | {"omitted": 5}
    with pytest.raises(KeyError, match="misspelt"):
        pack(layout, {"misspelt": 1})


@pytest.mark.parametrize("depth", [1, 2, 5])
def test_queue_loses_nothing_while_at_most_its_depth_is_outstanding(depth):
    m, push, item = Module(), Signal(), Signal(struct(number=8))
    output = queue(m, "queue", depth, push, item)
    count = outstanding(m, "count", depth, push, output.valid & output.ready)
    bench, rng, sent, received = Bench(m), Random(depth), 0, []
    for clock in range(200):
        assert bench.get(count) == sent - len(received)
        pushing = clock < 180 and sent - len(received) < depth
        bench.set(push, pushing)
        bench.set(item, sent)
        sent += pushing
        bench.accept(output, received, clock >= 180 or (clock % 30 > 10 and rng.random() < 0.7))
        bench.tick()
    assert sent > 2 * depth
    assert [item.number for item in received] == list(range(sent))


def test_quiet_for_counts_from_the_last_activity():
    def build(self, m, p):
        m.d.comb += self.quiet.eq(quiet_for(m, "left", 3, self.active))

    items = [{"active": int(bit)} for bit in "010010000"]
    results = bench_of(build, active=1, quiet=1).pipe(items, ["quiet"], 0, spacing=1)
    assert "".join(str(result.quiet) for result in results) == "110000001"


def test_memory_ports_and_state_bus_see_the_same_rows():
    layouts, rng = tiny(classes=9), Random(0)
    assert layouts.state["statistics"].words > 1
    bench, layout = Bench(RegionMemory(layouts, "statistics")), layouts.row("statistics")
    rows = [decode(layout, rng.getrandbits(layout.size)) for _ in range(bench.dut.depth)]
    for address in range(0, len(rows), 2):
        bench.load("statistics", address, **rows[address])
        bench.pipe([{"write": 1, "write_address": address + 1, "write_row": rows[address + 1]}], [], 0)
    reads = bench.pipe([{"read_address": n} for n in range(len(rows))], ["row"], READ_LATENCY, spacing=1)
    assert [read.row for read in reads] == rows
    assert [bench.read("statistics", address) for address in range(len(rows))] == rows


def test_memory_ignores_other_regions_but_obeys_a_clear():
    bench = Bench(RegionMemory(tiny(), "generators"))
    bench.load("generators", 1, word=11)
    bench.load("generators", 3, word=33)
    bench.load("standing", 1, trust=1)
    assert bench.read("standing", 1).trust == 0
    bench.pipe([{"access": {"clear": 1, "member": 1, "row": 1}}], [], 0)
    assert [bench.read("generators", tree).word for tree in range(4)] == [0, 11, 0, 0]


def test_table_writes_a_row_in_time_for_the_next_visit_and_refuses_to_be_later():
    def build(self, m, p):
        p.valid = self.valid
        table = Table(self, m, p, "generators", self.tree)
        p.advance(REVISIT - 1)
        table.write(p.valid, table.row.word + 1)
        p.advance()
        with pytest.raises(AssertionError, match="stale row"):
            table.write(p.valid, 0)

    bench = bench_of(build, StatefulBlock, valid=1, tree=2)
    bench.pipe([{"valid": 1, "tree": 2}] * 5, [], REVISIT)
    assert [bench.read("generators", tree).word for tree in range(4)] == [0, 0, 5, 0]


def test_registers_are_on_the_state_bus():
    def build(self, m, p):
        m.d.comb += self.last.eq(region_registers(self, m, "schedule")[-1].raised)

    bench = bench_of(build, StatefulBlock, last=8)
    for tree in range(4):
        bench.load("schedule", tree, raised=tree + 5)
    assert [bench.read("schedule", tree).raised for tree in range(4)] == [5, 6, 7, 8]
    assert bench.get(bench.dut.last) == 8
