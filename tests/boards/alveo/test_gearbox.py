from random import Random

from arf_boards.alveo.gearbox import Gearbox
from hdl.gateware.harness import Bench


def through(bench, words, count):
    rng = Random(0)
    return bench.exchange(bench.dut.input, words, bench.dut.output, count, ready=lambda: rng.random() < 0.5)


def test_wide_words_are_split_from_their_lowest_bits():
    assert through(Bench(Gearbox(12, 4)), [0x321, 0x654, 0x987, 0xCBA], 12) == list(range(1, 13))


def test_narrow_words_are_joined_and_the_last_is_padded_with_zeros():
    bench = Bench(Gearbox(4, 12))
    assert through(bench, range(1, 11), 3) == [0x321, 0x654, 0x987]
    bench.drive(pad=1)
    assert through(bench, [], 1) == [0x00A]
    assert bench.get(bench.dut.empty)
