from random import Random

import pytest

from arf_hdl.gateware.training.statistics import Statistics
from arf_hdl.timing import READ_LATENCY
from hdl.gateware.harness import BINARY, MIXED, Bench, goes_left, random_codes, tiny

SLOT = 5


@pytest.mark.parametrize(
    ("features", "tests", "choices"),
    [(MIXED, 4, [0, 0]), (MIXED, 4, [2, 1]), (MIXED, 6, [1, 0, 0]), (BINARY, 4, [0, 0, 0])],
)
def test_counters_hold_the_weight_of_each_class_that_passed_each_test(features, tests, choices):
    layouts, rng = tiny(features=features, tests=tests), Random(0)
    bench, g = Bench(Statistics(layouts)), layouts.geometry
    rows = range(SLOT * g.classes, (SLOT + 1) * g.classes)
    for row in rows:
        bench.load("statistics", row, counters=[99] * (g.tests + 1))  # an earlier owner's

    def item(codes, label=0, **order):
        order |= {"slot": SLOT, "counters": rows[label], "choices": choices}
        return {"order": order, "features": {"codes": codes}}

    sources = [random_codes(rng, layouts) for _ in range(g.group_tests)]
    chosen = [group[choice] for group, choice in zip(g.group_features, choices, strict=True)]
    candidates = [(feature, codes[feature]) for feature in chosen for codes in sources]
    items, expected = [item(codes, take=1 << n) for n, codes in enumerate(sources)], {}
    for codes in sources + [random_codes(rng, layouts) for _ in range(40)]:
        label, weight = rng.randrange(g.classes), rng.randrange(1, 8)
        items.append(item(codes, label, count=1, weight=weight, present=label in expected))
        items.append(item(codes, label, weight=weight))  # not to be counted
        passed = [goes_left(layouts, feature, codes, threshold) for feature, threshold in candidates]
        counters = expected.setdefault(label, [0] * (g.tests + 1))
        counters[:] = [n + weight * hit for n, hit in zip(counters, [*passed, True], strict=True)]
    bench.pipe(items, [], 0)
    assert {label: bench.read("statistics", row).counters for label, row in enumerate(rows)} == expected

    spare = bench.dut.spare
    bench.set(spare.thresholds.address, SLOT)
    bench.set(spare.counters.address, rows[1])
    bench.tick(READ_LATENCY)
    assert bench.get(spare.thresholds.row) == [threshold for _, threshold in candidates]
    assert bench.get(spare.counters.row) == expected[1]


@pytest.mark.parametrize(("name", "region"), [("counters", "statistics"), ("thresholds", "thresholds0")])
def test_a_spare_port_gives_its_row_exactly_when_it_was_free(name, region):
    bench, rng = Bench(Statistics(tiny())), Random(0)
    port, free, found = getattr(bench.dut.spare, name), [], []
    bench.load(region, SLOT, **{name: [7]})
    bench.set(port.address, SLOT)
    for _ in range(40):
        bench.drive(order={"count": rng.getrandbits(1)})
        free.append(bench.get(port.free))
        found.append(bench.get(port.row)[0] == 7)
        bench.tick()
    assert set(free) == {0, 1}
    assert found[READ_LATENCY:] == free[:-READ_LATENCY]
