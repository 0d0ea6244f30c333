from collections import deque
from math import ceil, floor, log, log2, sqrt
from random import Random

import pytest
from amaranth import Const, EnableInserter, Module

from arf_hdl import constants as c
from arf_hdl.gateware.parts.stepping import Stepping
from arf_hdl.gateware.split_engine import SplitEngine
from arf_hdl.gateware.split_engine.selection import Selection
from arf_hdl.spec import BinaryFeature
from arf_hdl.timing import READ_LATENCY
from hdl.gateware.harness import BINARY, GRACE, MIXED, Bench, tiny

# A slot is `{label: counters}` for the classes present: the weight that passed each test, then the total.


def weighted_entropy(weights):
    return sum(weight * log2(sum(weights) / weight) for weight in weights if weight)


def sides(slot, test):
    return {n: row[test] for n, row in slot.items()}, {n: row[-1] - row[test] for n, row in slot.items()}


def gain(slot, test):
    """Information gain times the slot's weight, in the units of the bounds."""
    remaining = sum(weighted_entropy(side.values()) for side in sides(slot, test))
    return c.GAIN_ONE * (weighted_entropy([row[-1] for row in slot.values()]) - remaining)


def bound(g, weight):
    """Hoeffding's, at the tabled weight, and wider by half for each doubling of the groups' size."""
    tabled, widening = weight - weight % 2**c.BOUND_SHIFT, 1 + floor(log2(min(g.group_sizes))) / 2
    return ceil(c.GAIN_ONE * widening * sqrt(log(1 / g.spec.learner.split_delta) * tabled / 2))


def margin(g, best, runner_up, weight):
    """The rule for splitting, as how far it is exceeded: a clear lead, or a gain that is enough alone."""
    lead = bound(g, weight)
    enough = lead if weight >= c.LAST_CHECKPOINT else 5 * lead // 2
    return max(best - runner_up - lead, best - enough)


def random_slot(rng, g):
    weight = rng.choice([GRACE, c.LAST_CHECKPOINT // 2, c.LAST_CHECKPOINT, c.MAX_SLOT_WEIGHT])
    labels = sorted(rng.sample(range(g.classes), rng.randint(2, g.classes)))
    spreads, total = [rng.uniform(0, 0.7) for _ in range(g.tests)], -(-weight // len(labels))
    totals = [total] * (len(labels) - 1) + [weight - total * (len(labels) - 1)]
    return {
        label: [round(total * min(max(rng.gauss(0.5, spread / 2), 0), 1)) for spread in spreads] + [total]
        for label, total in zip(labels, totals, strict=True)
    }


def decide(bench, slots, free=1.0):
    """Tries `slots[tree]` for each tree in consecutive clocks, and returns the splits by tree.

    It plays the statistics, whose ports give noise unless they were free. Test `n` has threshold `n % 2`.
    """
    dut, g, rng, splits = bench.dut, bench.dut.geometry, Random(0), {}

    def counters(address):
        slot, label = divmod(address, g.classes)
        return dict(enumerate(slots)).get(slot // g.slots, {}).get(label) if slot % g.slots == 1 else None

    def thresholds(address):
        return [n % 2 for n in range(g.tests)] if address % g.slots == 1 else None

    ports = [(dut.statistics.counters, counters), (dut.statistics.thresholds, thresholds)]
    rows, undecided = [deque([None] * READ_LATENCY) for _ in ports], []
    for clock in range(300 * len(slots)):
        bench.drive(trial=trial(g, clock, slots[clock]) if clock < len(slots) else 0)
        for (port, look_up), under_way in zip(ports, rows, strict=True):
            is_free = rng.random() < free
            bench.set(port.free, is_free)
            bench.set(port.row, under_way.popleft() or rng.getrandbits(64))
            under_way.append(look_up(bench.get(port.address)) if is_free else None)
        oldest = bench.get(dut.undecided)
        if bench.get(dut.decision.valid):
            decision = bench.get(dut.decision)
            assert oldest == {"valid": 1, "raised": decision.raised}
            assert decision.raised == decision.tree + 1 and decision.tree not in splits
            splits[decision.tree] = decision.split
        if oldest.valid:
            undecided.append(oldest.raised)
        elif undecided:
            assert list(dict.fromkeys(undecided)) == list(range(1, len(slots) + 1))
            return splits
        bench.tick()
    raise AssertionError("stuck")


def trial(g, tree, slot):
    place = {"tree": tree, "raised": tree + 1, "level": 2, "index": 3, "leaf": 5}
    candidate = place | {"room": {"pair": 1, "leaf": 6}, "choices": [size - 1 for size in g.group_sizes]}
    evaluation = {
        "first_row": (tree * g.slots + 1) * g.classes,
        "present": sum(1 << label for label in slot),
        "weight": sum(row[-1] for row in slot.values()),
    }
    return {"valid": 1, "candidate": candidate, "evaluation": evaluation}


def chosen_test(g, split):
    group = [features[-1] for features in g.group_features].index(split.feature)
    return group if g.group_tests == 1 else 2 * group + split.threshold


@pytest.mark.parametrize(
    ("settings", "free"),
    [
        ({"tests": 4, "split_width": 4}, 1.0),
        ({"tests": 16, "split_width": 4}, 0.5),
        ({"tests": 6, "split_width": 2, "split_delta": 0.001}, 1.0),
        ({"features": BINARY, "tests": 4, "split_width": 2}, 0.5),
    ],
    ids=["one pass", "last pass half full", "three groups and a strict bound", "binary"],
)
def test_decisions_agree_with_floating_point_information_gain(settings, free):
    bench = Bench(SplitEngine(tiny(classes=4, **settings)))
    g, rng, verdicts = bench.dut.geometry, Random(1), set()
    for _ in range(12):
        slots = [random_slot(rng, g) for _ in range(g.lane_trees)]
        splits = decide(bench, slots, free)
        for tree, slot in enumerate(slots):
            rounding = 2 * (len(slot) + 1)  # two entropies, of table entries that are each within a half
            gains = [gain(slot, test) for test in range(g.tests)]
            by_feature = [max(gains[n : n + g.group_tests]) for n in range(0, g.tests, g.group_tests)]
            runner_up, best = sorted(by_feature)[-2:]
            excess = margin(g, best, runner_up, sum(row[-1] for row in slot.values()))
            if abs(excess) > rounding:
                assert (tree in splits) == (excess > 0), slot
                verdicts.add(tree in splits)
            if split := splits.get(tree):
                test = chosen_test(g, split)
                assert gains[test] >= best - rounding, slot
                heaviest = tuple(max(side, key=side.get) for side in sides(slot, test))
                assert split.only("left_label", "right_label") == heaviest
    assert verdicts == {False, True}


@pytest.mark.parametrize("tests", [4, 6, 10], ids=["two passes", "three", "five"])
def test_a_compact_core_holds_a_slot_to_its_own_bound_and_not_to_the_next_ones(tests):
    layouts = tiny(queue=1, background=False, tests=tests, split_width=2, classes=2)
    weak = {0: [0] * tests + [3], 1: [24] * tests + [61]}
    assert 0 < gain(weak, 0) < bound(layouts.geometry, 64)

    m, selection = Module(), Selection(layouts)
    step = Stepping(m, layouts.timing.step_clocks, Const(0)).step
    m.submodules.selection = EnableInserter(step)(selection)
    bench, splits = Bench(m), []
    beats = [
        ({"valid": 1, "number": number, **beat}, passed)
        for beat, passed in (
            ({"total": 3}, 0),
            ({"label": 1, "total": 61}, 24),
            ({"final": 1, "total": 64}, 0),
        )
        for number in range(layouts.split_passes)
    ]
    # `Fetch` leaves at least three steps between the starts of the final beats and of the next slot.
    beats += [(beats[-1][0] | {"valid": 0}, 0)] * (3 - layouts.split_passes) + beats[:2]
    bench.tick()
    for beat, passed in beats:
        bench.set(selection.beat, beat)
        bench.set(selection.passed, [passed] * 2)
        bench.tick(layouts.timing.step_clocks - 1)
        splits += [bench.get(selection.outcome.split)] * bench.get(selection.done)
        bench.tick()
    assert splits == [0]


def test_a_split_says_where_it_goes_and_the_first_of_equal_tests_wins():
    half = c.LAST_CHECKPOINT // 2
    perfect = {0: [1, 0, 0, 0, half], 2: [1, half, half, half, half]}
    pure = {1: [0, 1, half - 1, half, half]}
    place = {"level": 2, "index": 3, "pair": 1, "left_leaf": 5, "right_leaf": 6}
    split = dict(place, feature=4, threshold=1, left_label=2, right_label=0)
    assert decide(Bench(SplitEngine(tiny(split_width=2))), [pure, perfect]) == {1: split}


def test_the_runner_up_is_another_feature_and_not_another_threshold():
    bench, half = Bench(SplitEngine(tiny())), c.LAST_CHECKPOINT // 4
    g = bench.dut.geometry

    def slot(passed, tests):
        rows = {0: passed, 1: half - passed}
        return {n: [row * (test in tests) for test in range(4)] + [half] for n, row in rows.items()}

    def only_a_lead_will_do(passed):
        best = gain(slot(passed, [0]), 0)
        return min(margin(g, best, 0, 2 * half), -margin(g, best, best, 2 * half))

    passed = max(range(half), key=only_a_lead_will_do)
    slots = [slot(passed, tests) for tests in ([0, 1], [1, 2], [2, 3], [0, 3])]
    assert list(decide(bench, slots)) == [0, 2]


def test_a_leaf_that_sees_fewer_of_the_features_needs_more_gain():
    half = c.LAST_CHECKPOINT // 2
    splits = []
    for features in (2, 4, 8):
        bits = tuple(BinaryFeature(name=f"bit{n}") for n in range(features))
        slots = [{0: [passed, 0, half], 1: [half - passed, 0, half]} for passed in (46, 42, 38, 33)]
        splits.append(list(decide(Bench(SplitEngine(tiny(features=bits, tests=2))), slots)))
    assert splits == [[1, 2, 3], [2, 3], [3]]


def tabled_gain(slot, test):
    def entropy(weights):
        return c.N_LOG_N[sum(weights)] - sum(c.N_LOG_N[weight] for weight in weights)

    return entropy([row[-1] for row in slot.values()]) - sum(
        entropy(side.values()) for side in sides(slot, test)
    )


def slots_by_gain(half, tests):
    """Two classes of equal weight, in which all the tests fare alike."""
    slots = ({0: [a] * tests + [half], 1: [b] * tests + [half]} for a in range(half) for b in range(a))
    return {tabled_gain(slot, 0): slot for slot in slots}


def test_a_lone_feature_must_beat_not_splitting_by_the_bound():
    bench = Bench(SplitEngine(tiny(features=MIXED[:1], tests=2)))
    lead, slots = bound(bench.dut.geometry, GRACE), slots_by_gain(GRACE // 2, tests=2)
    nearest = max(gain for gain in slots if gain <= lead), min(gain for gain in slots if gain > lead)
    assert list(decide(bench, [slots[gain] for gain in nearest])) == [1]


def test_a_tie_is_settled_only_above_the_gain_that_is_enough():
    bench = Bench(SplitEngine(tiny(features=BINARY[:2], tests=2)))
    enough, slots = (
        bound(bench.dut.geometry, c.LAST_CHECKPOINT),
        slots_by_gain(c.LAST_CHECKPOINT // 2, tests=2),
    )
    assert list(decide(bench, [slots[enough], slots[enough + 1]])) == [1]
