from arf_hdl.gateware.layouts import ASSESSED
from arf_hdl.gateware.training.growth import Growth
from hdl.gateware.harness import Bench, tiny


def rooms(bench, tree=1):
    """For a leaf on each level, the pair and the leaf number that a split would take, or None."""
    visits = [{"op": {"tree": tree, "level": n, "learn": 1}} for n in range(bench.dut.geometry.depth + 1)]
    results = bench.pipe(visits, ["room"], ASSESSED)
    return [result.room.only("pair", "leaf") if result.room.any else None for result in results]


def split(bench, *levels):
    for level in levels:
        pair, _ = rooms(bench)[level]
        parent = {"tree": 1, "store": 1, "branch": 1, "level": level, "node": {"branch": 1, "pair": pair}}
        child = {"tree": 1, "store": 1, "plant": 1, "level": level + 1}
        tokens = [parent, child | {"index": 2 * pair}, child | {"index": 2 * pair + 1}]
        bench.pipe([{"op": op} for op in tokens], [], ASSESSED, spacing=1)


def test_splits_take_pairs_and_leaves_in_order_until_a_level_is_full():
    bench = Bench(Growth(tiny()))
    assert rooms(bench) == [(0, 1), (0, 1), (0, 1), None]
    split(bench, 0, 1)
    assert rooms(bench) == [None, (1, 3), (0, 3), None]
    split(bench, 2, 2)
    assert rooms(bench) == [None, (1, 5), None, None]
    assert rooms(bench, tree=0) == [(0, 1), (0, 1), (0, 1), None]


def test_a_tree_that_has_used_all_its_leaves_has_no_room_until_it_is_reset():
    bench = Bench(Growth(tiny(leaves=4)))
    fresh = rooms(bench)
    split(bench, 0, 1, 2)
    assert rooms(bench) == [None] * 4
    bench.pipe([{"op": {"tree": 1, "plant": 1, "reset": 1}}], [], ASSESSED)
    assert rooms(bench) == fresh
