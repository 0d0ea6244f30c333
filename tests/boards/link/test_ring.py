from arf_boards.link.ring import Ring
from hdl.gateware.harness import Bench


def drain(bench):
    received = []
    for _ in range(20):
        bench.accept(bench.dut.bytes, received)
        bench.tick()
    bench.set(bench.dut.bytes.ready, 0)
    return received


def test_it_gives_the_bytes_up_to_its_end_and_again_from_where_it_is_sent():
    bench = Bench(Ring(4, offset_bits=3))
    for start in (0, 3, 6):
        offsets = range(start, start + 3)
        bench.pipe([{"write": 1, "write_offset": n, "write_byte": 10 + n} for n in offsets], [], 0, spacing=1)
        bench.drive(end=offsets.stop)
        assert drain(bench) == [10 + n for n in offsets]
    for target in (6, 7):  # the second finds a byte on offer
        bench.pipe([{"seek": 1, "target": target}], [], 0, spacing=1)
    bench.drive(seek=1, target=8)
    bench.tick()
    bench.drive(seek=0)
    assert drain(bench) == [18]
