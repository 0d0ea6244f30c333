from arf_boards.alveo.bursts import PAGE_BEATS, QUEUE_BEATS, Reader
from arf_boards.alveo.interface import BEAT_BYTES
from hdl.gateware.harness import Bench


def test_a_reader_ends_bursts_at_pages_and_asks_for_no_more_than_it_can_hold():
    bench, bursts = Bench(reader := Reader()), []
    bench.pipe([{"load": 1, "address": 3 * BEAT_BYTES, "length": 2 * QUEUE_BEATS}], [], 0, spacing=1)
    bench.set(reader.ar.ready, 1)
    for _ in range(40):
        if bench.get(reader.ar.valid):
            bursts.append((bench.get(reader.ar.addr) // BEAT_BYTES, bench.get(reader.ar.len) + 1))
        bench.tick()
    pages = range(PAGE_BEATS, QUEUE_BEATS, PAGE_BEATS)
    assert bursts == [(3, PAGE_BEATS - 3), *((start, PAGE_BEATS) for start in pages)]
