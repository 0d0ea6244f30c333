from itertools import cycle, islice
from random import Random

import pytest

from arf_hdl.gateware.inference import InferenceEngine
from arf_hdl.spec import IntegerFeature
from hdl.gateware.harness import MIXED, Bench, decode, encode, goes_left, paced, random_codes

COUNT, COLOUR, FLAG, SIZE, OFFSET = range(5)


def engine(revisit, **settings):
    return Bench(InferenceEngine(paced(revisit, **settings)))


@pytest.fixture(params=[(5, 3), (3, 2), (2, 2)], ids="revisit {0[0]}, {0[1]} clocks a level".format)
def bench(request):
    revisit, level_clocks = request.param
    bench = engine(revisit)
    assert bench.dut.timing.level_clocks == level_clocks
    return bench


def flow(bench, items, spacing=None):
    return bench.pipe(items, ["op_out", "features_out"], bench.dut.timing.inference_clocks, spacing=spacing)


def visit(tree, codes, first=1):
    return {"op": {"tree": tree, "visit": 1, "first": first}, "features": {"codes": codes}}


def reset(tree):
    return {"tree": tree, "store": 1, "plant": 1, "reset": 1}


def plant(bench, tree, root):
    """Grows a tree by tokens, and returns each leaf's level and index.

    A node is a leaf's number, or `(feature, threshold, left, right)`.
    """
    pairs, places, ops = [0] * bench.dut.geometry.depth, {}, [reset(tree)]

    def grow(node, level, index):
        if isinstance(node, int):
            places[node] = (level, index)
            return
        feature, threshold, *children = node
        test = {"branch": 1, "feature": feature, "value": threshold, "pair": pairs[level]}
        first, token = 2 * pairs[level], {"tree": tree, "store": 1}
        pairs[level] += 1
        ops.append(token | {"branch": 1, "level": level, "index": index, "node": test})
        for side, child in enumerate(children):
            leaf = {"value": child if isinstance(child, int) else 0}
            ops.append(token | {"plant": 1, "level": level + 1, "index": first + side, "node": leaf})
        for side, child in enumerate(children):
            grow(child, level + 1, first + side)

    grow(root, 0, 0)
    flow(bench, [{"op": op} for op in ops], spacing=1)
    return places


@pytest.mark.parametrize(
    ("feature", "threshold", "leaves"),
    [
        (COUNT, 8, {7: 1, 8: 1, 9: 2}),
        (SIZE, 0, {0: 1, 1: 2, 31: 2}),
        (SIZE, 31, {0: 1, 30: 1, 31: 1}),
        (COLOUR, 4, {3: 2, 4: 1, 5: 2}),
        (FLAG, 1, {0: 2, 1: 1}),
    ],
)
def test_values_at_a_threshold_and_either_side(bench, feature, threshold, leaves):
    plant(bench, 1, (feature, threshold, 1, 2))
    visits = [visit(1, [value * (n == feature) for n in range(5)]) for value in leaves]
    assert [result.op_out.node.value for result in flow(bench, visits)] == list(leaves.values())


def check_samples(bench, trees):
    """Gives a visit every clock, and begins each sample as early as the lane may."""
    layouts, rng = bench.dut.layouts, Random(0)
    places = [plant(bench, tree, root) for tree, root in enumerate(trees)]
    order, visits, expected = cycle(enumerate(trees)), [], []
    for codes in (random_codes(rng, layouts) for _ in range(200)):
        for number, (tree, node) in enumerate(islice(order, layouts.timing.revisit)):
            visits.append(visit(tree, codes, first=number == 0))
            while not isinstance(node, int):
                node = node[2 if goes_left(layouts, node[0], codes, node[1]) else 3]
            expected.append((node, tree, *places[tree][node]))
    results = flow(bench, visits, spacing=1)
    assert [(r.op_out.node.value, *r.op_out.only("tree", "level", "index")) for r in results] == expected
    assert [result.features_out.codes for result in results] == [v["features"]["codes"] for v in visits]
    assert len(set(expected)) == sum(map(len, places))


def test_a_visit_every_clock_finds_the_leaf_of_its_own_tree_and_sample(bench):
    trees = [
        (COUNT, 7, (FLAG, 0, 0, (SIZE, 15, 3, 4)), (OFFSET, 3, (COLOUR, 2, 1, 5), 2)),
        0,
        (SIZE, 9, 6, (COUNT, 11, (FLAG, 1, 7, 1), 0)),
        (COLOUR, 5, 0, 1),
    ]
    check_samples(bench, trees)


@pytest.mark.parametrize("revisit", [2, 5])
def test_each_of_more_than_eight_features_can_be_tested(revisit):
    features = MIXED + tuple(IntegerFeature(name=f"more{n}", bits=3) for n in range(6))
    trees = [
        (10, 3, (COUNT, 7, 0, 1), (8, 4, 2, (COLOUR, 2, 3, 4))),
        (5, 2, (FLAG, 1, 0, 1), (9, 3, 2, 3)),
        (7, 3, (SIZE, 15, 0, 1), (OFFSET, 3, 2, 3)),
        (6, 5, 0, 1),
    ]
    check_samples(engine(revisit, features=features), trees)


def test_a_reset_makes_one_tree_a_single_leaf(bench):
    for tree in (0, 1):
        plant(bench, tree, (FLAG, 1, 1, 2))
    _, *results = flow(bench, [{"op": reset(1)}, visit(1, [0] * 5), visit(0, [0] * 5)])
    assert [(result.op_out.node.value, result.op_out.level) for result in results] == [(0, 0), (2, 1)]


@pytest.mark.parametrize(
    "token",
    [
        {"branch": 1, "level": 1, "index": 1, "node": {"branch": 1, "feature": 4, "value": 21, "pair": 1}},
        {"plant": 1, "level": 2, "index": 2, "node": {"value": 6}, "label": 2},
    ],
    ids=["parent", "child"],
)
def test_a_token_passes_through_unchanged(bench, token):
    plant(bench, 3, (FLAG, 1, 1, 2))
    token, layout = token | {"tree": 3, "store": 1}, bench.dut.layouts.op
    (result,) = flow(bench, [{"op": token}])
    assert result.op_out == decode(layout, encode(layout, token))


def nodes_at(bench, tree, *places):
    ops = [{"op": {"tree": tree, "level": level, "index": index}} for level, index in places]
    results = flow(bench, ops, spacing=1)
    assert [result.op_out.only("level", "index") for result in results] == list(places)
    return [result.op_out.node.only("branch", "feature", "value") for result in results]


def test_an_op_that_is_no_visit_reads_the_node_that_it_names_and_goes_no_further(bench):
    plant(bench, 2, (SIZE, 9, 6, (COUNT, 11, (FLAG, 1, 7, 1), 5)))
    nodes = nodes_at(bench, 2, (0, 0), (1, 0), (1, 1), (2, 0), (3, 0), (3, 1))
    assert nodes == [(1, SIZE, 9), (0, 0, 6), (1, COUNT, 11), (1, FLAG, 1), (0, 0, 7), (0, 0, 1)]


def test_a_wipe_zeroes_one_place_of_one_tree_on_every_level(bench):
    for tree in (1, 2):
        plant(bench, tree, (SIZE, 9, (COUNT, 11, (FLAG, 1, 7, 1), 5), 6))
    flow(bench, [{"op": {"tree": 2, "store": 1, "wipe": 1, "level": 3}}])
    leftmost = [(level, 0) for level in range(4)]
    assert nodes_at(bench, 2, *leftmost, (1, 1)) == [(0, 0, 0)] * 4 + [(0, 0, 6)]
    assert nodes_at(bench, 1, *leftmost) == [(1, SIZE, 9), (1, COUNT, 11), (1, FLAG, 1), (0, 0, 7)]
