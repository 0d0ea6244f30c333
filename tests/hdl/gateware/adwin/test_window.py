from itertools import pairwise
from random import Random

import pytest

from arf_hdl import constants as c
from arf_hdl.gateware.adwin.window import Window
from hdl.gateware.adwin.watching import MEMBER, block, watch
from hdl.gateware.harness import Bench, tiny


def check_walk(results, history):
    """The cuts of one block must walk the whole of `history`, the errors of each block, from the newest."""
    cuts = [result.cut for result in results if result.step.tested]
    for cut in cuts:
        assert cut.only("blocks", "errors") == (len(history), sum(history))
        assert cut.recent_errors == sum(history[-cut.recent_blocks :])
    sizes = [b - a for a, b in pairwise([0, *(cut.recent_blocks for cut in cuts)])]
    assert sum(sizes) == len(history)
    assert sizes == sorted(sizes) and set(sizes) == {2**row for row in range(len(set(sizes)))}
    assert all(sizes.count(size) <= c.ROW_BUCKETS for size in sizes)
    assert [phase for phase, result in enumerate(results) if result.step.judge] == [c.VERDICT_STEP]


def test_the_window_holds_every_block_since_it_last_forgot():
    bench, rng = Bench(Window(tiny())), Random(0)
    for blocks in (12, 4):
        history = []
        for _ in range(blocks):
            errors = rng.randint(0, c.BLOCK)
            check_walk(watch(bench, block(errors)), history)
            history.append(errors)
        watch(bench, [0], learn=0, voting=0, forget=1)


def test_a_full_window_drops_its_oldest_blocks():
    bench, history = Bench(Window(tiny())), []
    for row in range(c.WINDOW_ROWS):
        buckets = [(row + 1) << row] * c.ROW_BUCKETS
        bench.load("rings", MEMBER * c.WINDOW_ROWS + row, filled=c.ROW_BUCKETS, buckets=buckets)
        history[:0] = [row + 1] * (c.ROW_BUCKETS << row)
    bench.load("windows", MEMBER, primed=1, blocks=len(history), errors=sum(history), block_errors=7)
    watch(bench, block(3))
    check_walk(watch(bench, block(0)), [*history[2**c.WINDOW_ROWS :], 7, 3])


@pytest.mark.parametrize("op", [{"learn": 0}, {"voting": 0}])
def test_predictions_and_background_trees_are_not_watched(op):
    bench = Bench(Window(tiny()))
    before = bench.read("windows", MEMBER)
    assert not any(result.step.judge for result in watch(bench, block(c.BLOCK), **op))
    assert bench.read("windows", MEMBER) == before
