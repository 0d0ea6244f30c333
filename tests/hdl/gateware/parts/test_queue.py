from random import Random

import pytest
from amaranth import Module, Signal

from arf_hdl.gateware.layouts import struct
from arf_hdl.gateware.parts.queue import outstanding, queue, quiet_for
from hdl.gateware.harness import Bench, bench_of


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


def test_a_queue_of_no_depth_is_refused():
    with pytest.raises(ValueError, match="at least 1, not 0"):
        queue(Bench(Module()).dut, "queue", 0, Signal(), Signal(struct(number=8)))
