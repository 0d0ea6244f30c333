from operator import add
from random import Random

import pytest
from amaranth import Signal, signed

from arf_hdl.gateware.layouts import struct
from arf_hdl.gateware.parts.logic import (
    elements,
    vector,
)
from arf_hdl.gateware.parts.pipeline import Pipeline
from hdl.gateware.harness import REVISITS, bench_of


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


@pytest.mark.parametrize("name", ["hold", "stage"])
def test_a_value_cannot_take_a_name_of_the_pipeline_and_an_unknown_one_is_absent(name):
    p = Pipeline()
    with pytest.raises(AttributeError, match="another name"):
        setattr(p, name, 1)
    assert not hasattr(p, "unknown")
