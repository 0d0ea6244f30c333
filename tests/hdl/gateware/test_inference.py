from random import Random

import pytest

from arf_hdl.gateware.inference import InferenceEngine
from arf_hdl.gateware.parts.pipeline import REVISIT
from hdl.gateware.harness import Bench, goes_left, random_codes, tiny

COUNT, COLOUR, FLAG, SIZE, OFFSET = range(5)


@pytest.fixture
def bench():
    return Bench(InferenceEngine(tiny()))


def flow(bench, items, spacing=REVISIT):
    latency = InferenceEngine.latency(bench.dut.geometry)
    return bench.pipe(items, ["op_out", "features_out"], latency, spacing=spacing)


def visit(tree, codes, first=1):
    return {"op": {"tree": tree, "descending": 1, "first": first}, "features": {"codes": codes}}


def plant(bench, tree, root):
    """Grows a tree by tokens, and returns each leaf's level and index.

    A node is a leaf's number, or `(feature, threshold, left, right)`.
    """
    pairs, places, ops = [0] * bench.dut.geometry.depth, {}, [{"tree": tree, "plant": 1, "reset": 1}]

    def grow(node, level, index):
        if isinstance(node, int):
            places[node] = (level, index)
            return
        feature, threshold, *children = node
        first = 2 * pairs[level]
        pairs[level] += 1
        test = {"tree": tree, "plant": 1, "parent": index, "feature": feature, "threshold": threshold}
        for side, child in enumerate(children):
            leaf = child if isinstance(child, int) else 0
            ops.append(test | {"branch": not side, "level": level + 1, "index": first + side, "leaf": leaf})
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
    assert [result.op_out.leaf for result in flow(bench, visits)] == list(leaves.values())


def test_a_visit_every_clock_finds_the_leaf_of_its_own_tree_and_sample(bench):
    layouts, rng = bench.dut.layouts, Random(0)
    trees = [
        (COUNT, 7, (FLAG, 0, 0, (SIZE, 15, 3, 4)), (OFFSET, 3, (COLOUR, 2, 1, 5), 2)),
        0,
        (SIZE, 9, 6, (COUNT, 11, (FLAG, 1, 7, 1), 0)),
        (COLOUR, 5, 0, 1),
    ]
    places = [plant(bench, tree, root) for tree, root in enumerate(trees)]
    visits, expected = [], []
    for codes in (random_codes(rng, layouts) for _ in range(60)):
        for tree, node in enumerate(trees):
            visits.append(visit(tree, codes, first=tree == 0))
            while not isinstance(node, int):
                node = node[2 if goes_left(layouts, node[0], codes, node[1]) else 3]
            expected.append((tree, node, *places[tree][node]))
    results = flow(bench, visits, spacing=1)
    assert [result.op_out.only("tree", "leaf", "level", "index") for result in results] == expected
    assert [result.features_out.codes for result in results] == [v["features"]["codes"] for v in visits]
    assert len(set(expected)) == sum(map(len, places))


def test_a_reset_makes_one_tree_a_single_leaf(bench):
    for tree in (0, 1):
        plant(bench, tree, (FLAG, 1, 1, 2))
    reset = {"op": {"tree": 1, "plant": 1, "reset": 1}}
    _, *results = flow(bench, [reset, visit(1, [0] * 5), visit(0, [0] * 5)])
    assert [result.op_out.only("leaf", "level") for result in results] == [(0, 0), (2, 1)]


def test_a_token_passes_through_unchanged(bench):
    plant(bench, 3, (FLAG, 1, 1, 2))
    token = {"tree": 3, "plant": 1, "branch": 1, "level": 2, "index": 2, "leaf": 6, "label": 2, "feature": 4}
    (result,) = flow(bench, [{"op": token}])
    assert {name: value for name, value in result.op_out.items() if value} == token
