from itertools import count

import pytest

from arf_hdl import constants as c
from arf_hdl.gateware.layouts import ASSESSED
from arf_hdl.gateware.training.slots import Slots
from hdl.gateware.harness import BINARY, GRACE, Bench, tiny

TREE, LEAF, RIVAL, NEIGHBOUR = 1, 3, 5, 2  # of two slots, the rival maps to the leaf's
SLOT = 2 * TREE + LEAF % 2
CLASSES = tiny().geometry.classes
READY = {"taken": 2, "owner": LEAF // 2}
TWO_CLASSES = READY | {"present": [0, 1, 1]}
ALMOST_DUE = TWO_CLASSES | {"weight": GRACE - 1}


@pytest.fixture
def bench():
    return Bench(Slots(tiny()))


def visit(bench, *, leaf=LEAF, now=0, missed=1, weight=1, coin=1, choices=0, room=None, **op):
    late = {
        "now": now,
        "missed": missed,
        "draw": {"weight": weight, "coin": coin, "choices": choices},
        "room": room or {"any": 1},
    }
    item = {"op": {"tree": TREE, "node": {"value": leaf}, "learn": 1} | op} | late
    return bench.pipe([item], ["order", "trial"], Slots.LATENCY, late=dict.fromkeys(late, ASSESSED))[0]


def test_a_miss_claims_a_free_slot_and_a_coin_takes_the_second_thresholds(bench):
    assert visit(bench, missed=0).order.only("take", "count") == (0, 0)
    claim = visit(bench, now=9, choices=[2, 1]).order
    assert claim.only("slot", "take", "count", "choices") == (SLOT, 0b01, 0, [2, 1])
    assert bench.read("slots", SLOT).only("taken", "owner", "stamp") == (1, LEAF // 2, 9)
    assert visit(bench, coin=0).order.only("take", "count") == (0, 0)
    assert visit(bench, missed=0).order.only("take", "count", "choices") == (0b10, 0, [2, 1])
    orders = [visit(bench, label=label, weight=3).order for label in (2, 0, 2)]
    assert [order.counters for order in orders] == [CLASSES * SLOT + label for label in (2, 0, 2)]
    assert [order.present for order in orders] == [0, 0, 1]
    assert [order.only("take", "count", "weight", "choices") for order in orders] == [(0, 1, 3, [2, 1])] * 3


def test_binary_features_need_one_threshold():
    bench = Bench(Slots(tiny(features=BINARY)))
    assert [visit(bench).order.only("take", "count") for _ in range(2)] == [(1, 0), (0, 1)]


@pytest.mark.parametrize("reason", [{"learn": 0}, {"room": {"any": 0}}])
def test_a_prediction_or_a_leaf_with_no_room_leaves_the_slot_alone(bench, reason):
    for slot in ({}, ALMOST_DUE):
        bench.load("slots", SLOT, **slot)
        before, result = bench.read("slots", SLOT), visit(bench, now=5, **reason)
        assert (result.order.take, result.order.count, result.trial.valid) == (0, 0, 0)
        assert bench.read("slots", SLOT) == before


@pytest.mark.parametrize("stamp", [3, 2**c.CLOCK_BITS - 3])
def test_a_miss_takes_over_a_slot_only_once_it_is_stale(bench, stamp):
    bench.load("slots", SLOT, **READY, weight=9, present=[1, 1, 0], lead=4)
    visit(bench, now=stamp)
    for age, missed in ((c.STALE_AFTER - 1, 1), (c.STALE_AFTER, 0)):
        assert visit(bench, leaf=RIVAL, now=stamp + age, missed=missed).order.only("take", "count") == (0, 0)
    assert visit(bench, leaf=RIVAL, now=stamp + c.STALE_AFTER).order.take == 1
    slot = bench.read("slots", SLOT)
    assert slot.only("taken", "owner", "weight", "lead", "present") == (1, RIVAL // 2, 0, 0, [0, 0, 0])


def test_a_trial_names_its_leaf_and_includes_the_sample_that_began_it(bench):
    bench.load("slots", SLOT, **ALMOST_DUE | {"present": [1, 0, 0]}, choices=[1, 1])
    room = {"any": 1, "pair": 1, "leaf": 6}
    trial = visit(bench, now=c.BLOCK + 7, label=2, weight=2, level=2, index=3, room=room).trial
    place = {"tree": TREE, "level": 2, "index": 3, "leaf": LEAF}
    assert trial.valid
    assert trial.candidate == place | {"raised": 7, "room": room, "choices": [1, 1]}
    assert trial.evaluation == {"first_row": CLASSES * SLOT, "present": 0b101, "weight": GRACE + 1}


@pytest.mark.parametrize(
    ("present", "tried"), [([0, 0, 0], 0), ([0, 1, 0], 0), ([1, 0, 0], 1), ([0, 1, 1], 1)]
)
def test_a_slot_of_one_class_skips_the_split_engine_but_is_frozen_all_the_same(bench, present, tried):
    delay = bench.dut.geometry.delay
    bench.load("slots", SLOT, **ALMOST_DUE | {"present": present})
    assert visit(bench, label=1).trial.valid == tried
    assert bench.read("slots", SLOT).only("weight", "due") == (GRACE, 0)
    assert [visit(bench, label=1).order.count for _ in range(delay + 1)] == [0] * delay + [1]


def test_a_trial_that_had_to_wait_is_not_skipped_for_the_label_that_begins_it(bench):
    bench.load("slots", SLOT, **READY, present=[1, 1, 0], weight=c.LAST_CHECKPOINT, due=1)
    assert visit(bench, label=1).trial.valid


@pytest.mark.parametrize("delay", [0, 1, 4])
def test_a_slot_on_trial_is_frozen_for_delay_learning_samples(delay):
    bench = Bench(Slots(tiny(delay=delay)))
    bench.load("slots", SLOT, **ALMOST_DUE)
    assert visit(bench).trial.valid
    visit(bench, learn=0)
    assert [visit(bench).order.count for _ in range(delay + 1)] == [0] * delay + [1]


def test_another_slot_counts_during_a_trial_but_waits_for_its_own(bench):
    delay = bench.dut.geometry.delay
    for slot in (SLOT, SLOT - 1):
        bench.load("slots", slot, **ALMOST_DUE)
    assert visit(bench).trial.valid
    results = [visit(bench, leaf=NEIGHBOUR) for _ in range(delay + 1)]
    assert [(r.order.count, r.trial.valid) for r in results] == [(1, 0)] * delay + [(1, 1)]


@pytest.mark.parametrize("grace", [16, GRACE, c.LAST_CHECKPOINT])
def test_trials_come_at_the_grace_and_each_doubling_and_the_last_frees_the_slot(grace):
    bench, weight, checkpoint = Bench(Slots(tiny(delay=0, grace=grace))), 0, grace
    bench.load("slots", SLOT, **TWO_CLASSES)
    for label in count():
        assert bench.read("slots", SLOT).only("taken", "weight") == (2, weight)
        weight += c.MAX_WEIGHT
        assert visit(bench, label=label % 3, weight=c.MAX_WEIGHT).trial.valid == (weight >= checkpoint)
        checkpoint <<= weight >= checkpoint
        if checkpoint > c.LAST_CHECKPOINT:
            break
    assert bench.read("slots", SLOT).taken == 0


def test_a_full_slot_counts_nothing_while_it_waits_for_its_trial(bench):
    bench.load("slots", SLOT, **TWO_CLASSES, weight=c.LAST_CHECKPOINT, due=1)
    bench.load("trials", TREE, countdown=1, slot=NEIGHBOUR % 2)
    results = [visit(bench) for _ in range(2)]
    assert [(result.order.count, result.trial.valid) for result in results] == [(0, 0), (0, 1)]


def test_the_lead_is_a_majority_vote_and_a_class_far_ahead_stops_counting(bench):
    bench.load("slots", SLOT, **READY)
    for label, weight, leader, lead in [(1, 5, 1, 5), (1, 2, 1, 7), (0, 3, 1, 4), (2, 6, 2, 2), (0, 2, 2, 0)]:
        visit(bench, label=label, weight=weight)
        assert bench.read("slots", SLOT).only("leader", "lead") == (leader, lead)
    bench.load("slots", SLOT, **READY, leader=1, lead=c.MAX_LEAD - 1)
    assert [visit(bench, label=label).order.count for label in (1, 1, 0, 1, 1)] == [1, 0, 1, 1, 0]


@pytest.mark.parametrize("others", range(4))
def test_no_class_can_overflow_a_counter(others):
    bench = Bench(Slots(tiny(delay=0)))
    rivals = others * c.MAX_WEIGHT
    # The worst cases: a class stops just short of one of the limits, and then brings the greatest weight.
    for brink in (c.LAST_CHECKPOINT - 1 - rivals, c.MAX_LEAD - 1 + rivals):
        bench.load("slots", SLOT, **READY)
        whole, rest = divmod(brink, c.MAX_WEIGHT)
        for _ in range(others):
            visit(bench, label=0, weight=c.MAX_WEIGHT)
        weights = [rest] + [c.MAX_WEIGHT] * (whole + 2)
        total = sum(weight * visit(bench, label=1, weight=weight, missed=0).order.count for weight in weights)
        assert c.MAX_LEAD <= total < 2 ** bench.dut.layouts.counters[0].width


@pytest.mark.parametrize(
    ("leaf", "index", "freed"), [(LEAF, 2, True), (LEAF % 2, 3, True), (RIVAL, 3, False)]
)
def test_a_left_child_or_the_first_leaf_of_a_slot_frees_it(bench, leaf, index, freed):
    bench.load("slots", SLOT, **ALMOST_DUE)
    visit(bench, learn=0, plant=1, leaf=leaf, index=index)
    assert (bench.read("slots", SLOT).taken == 0) == freed
