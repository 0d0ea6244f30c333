from itertools import product
from operator import add
from random import Random

import pytest
from amaranth import Const, Module, Signal, signed

from arf_hdl.gateware.layouts import struct
from arf_hdl.gateware.parts.logic import (
    either,
    elements,
    lowest_set,
    pack,
    replace,
    select,
    times,
    tug,
    vector,
)
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import outstanding, queue, quiet_for
from hdl.gateware.harness import REVISITS, Bench, bench_of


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
        p.hold("held", self.x, after=1, revisit=3)
        p.advance()
        m.d.comb += self.held.eq(p.held)

    items = [{"op": {"first": x % 3 == 1}, "x": x} for x in range(1, 8)]
    results = bench_of(build, op=struct(first=1), x=4, held=4).pipe(items, ["held"], 1, spacing=1)
    assert [result.held for result in results] == [1, 1, 1, 4, 4, 4, 7]


@pytest.mark.parametrize("revisit", REVISITS)
@pytest.mark.parametrize("after", [2, 5, 7])
def test_a_held_value_meets_each_of_its_visits_however_many_stages_on(revisit, after):
    def build(self, m, p):
        p.op = self.op
        p.advance()
        p.hold("held", self.features, after, revisit)
        p.advance(after)
        m.d.comb += self.held.eq(p.held)

    rng = Random(0)
    visits = [(x, n == 0) for x in range(1, 16) for n in range(revisit + rng.choice([0, 0, 1, 3]))]
    items = [{"op": {"first": first}, "features": x} for x, first in visits]
    bench = bench_of(build, op=struct(first=1), features=4, held=4)
    results = bench.pipe(items, ["held"], 1 + after, late={"features": 1}, spacing=1)
    assert [result.held for result in results] == [x for x, _ in visits]


@pytest.mark.parametrize("count", [1, 8, 9, 16, 23])
def test_pipeline_selects_among_few_or_many_values_in_one_stage(count):
    def build(self, m, p):
        p.select("chosen", self.index, elements(self.values))
        p.advance()
        m.d.comb += self.chosen.eq(p.chosen)

    rng = Random(0)
    indices = rng.sample(range(count), count)
    items = [{"index": index, "values": rng.sample(range(1, 64), count)} for index in indices]
    bench = bench_of(build, index=range(count), values=vector([6] * count), chosen=6)
    results = bench.pipe(items, ["chosen"], 1, spacing=1)
    assert [result.chosen for result in results] == [item["values"][item["index"]] for item in items]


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


def test_times_multiplies_by_any_constant():
    bench, value = Bench(Module()), Signal(4, init=13)
    assert [bench.get(times(value, factor)) for factor in range(1, 16)] == list(range(13, 13 * 16, 13))


def test_a_tug_stops_at_either_end():
    bench, counter = Bench(Module()), Signal(signed(3))
    for value, up, down in product(range(-4, 4), (0, 1), (0, 1)):
        bench.set(counter, value)
        assert bench.get(tug(counter, Const(up), Const(down))) == min(max(value + up - down, -4), 3)


def test_pack_cuts_extends_and_zeroes_fields():
    layout = struct(cut=2, extended=signed(6), omitted=3, items=vector([1, 4]))
    bench, packed = Bench(Module()), pack(layout, {"cut": 7, "extended": -2, "items": [1, 9]})
    assert bench.get(packed) == {"cut": 3, "extended": -2, "omitted": 0, "items": [1, 9]}
    assert bench.get(replace(packed, omitted=5)) == bench.get(packed) | {"omitted": 5}
    with pytest.raises(KeyError, match="misspelt"):
        pack(layout, {"misspelt": 1})


@pytest.mark.parametrize("depth", [1, 2, 4, 5, 8])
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


def test_queue_passes_an_item_every_clock_two_clocks_after_its_push():
    m = Module()
    m.push, m.item = Signal(), Signal(struct(number=8))
    output = queue(m, "queue", 4, m.push, m.item)
    m.valid, m.payload = output.valid, output.payload
    m.d.comb += output.ready.eq(1)
    items = [{"push": n != 6, "item": n} for n in range(12)]
    results = Bench(m).pipe(items, ["valid", "payload"], 2, spacing=1)
    assert [r.payload.number if r.valid else None for r in results] == [*range(6), None, *range(7, 12)]


def test_quiet_for_counts_from_the_last_activity():
    def build(self, m, p):
        m.d.comb += self.quiet.eq(quiet_for(m, "left", 3, self.active))

    items = [{"active": int(bit)} for bit in "010010000"]
    results = bench_of(build, active=1, quiet=1).pipe(items, ["quiet"], 0, spacing=1)
    assert "".join(str(result.quiet) for result in results) == "110000001"
