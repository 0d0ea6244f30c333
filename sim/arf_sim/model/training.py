"""The training engine: which leaves gather statistics, and when they are tried for a split."""

from arf_hdl import constants as c

from .bagging import draw_features, next_word, poisson_weight
from .compiled import compiled
from .inference import passes
from .split_engine import choose_test, majority_labels
from .state import Array, Event, Record, Settings, State

Place = tuple[int, int, int]  # a leaf's number, level and index


@compiled
def train(
    settings: Settings, state: State, tree: int, place: Place, x: Array, y: int, missed: bool, now: int
) -> None:
    leaf, level, _ = place
    member, slots = tree // settings.sides, state.slots.shape[1]
    number, owner = leaf & slots - 1, leaf // slots
    slot, trial = state.slots[tree, number], state.trials[tree]
    word = next_word(settings, state, tree)

    # A tree tries one slot at a time, which stays frozen until the outcome has landed.
    trying = trial.countdown > 0
    trial.countdown -= trying
    if not _has_room(settings, state, tree, level) or (trying and trial.slot == number):
        return

    if not (slot.taken and slot.owner == owner):
        stale = (now - slot.stamp) % 2**c.CLOCK_BITS >= c.STALE_AFTER
        if missed and (stale or not slot.taken):
            state.events[member, Event.TAKEOVER.value] += slot.taken > 0
            _empty_slot(state, tree, number)
            slot.owner = owner
            draw_features(settings, state.winners[member], word, state.choices[tree, number])
            _take_thresholds(state, tree, number, x, now)
    elif slot.taken * state.choices.shape[2] < state.thresholds.shape[2]:
        if word & 1:  # or else all trees would take their thresholds from the same sample
            _take_thresholds(state, tree, number, x, now)
    else:
        weight = poisson_weight(word)
        if slot.weight < c.LAST_CHECKPOINT and not (slot.leader == y and slot.lead >= c.MAX_LEAD):
            _count(settings, state, tree, number, x, y, weight)
            _tally(slot, y, weight, now)
        if slot.due and not trying:
            _try_split(settings, state, tree, place, now)
            trial.countdown, trial.slot = settings.delay, number
            slot.due = 0
            if slot.weight >= c.LAST_CHECKPOINT:
                slot.taken = 0


@compiled
def release_slot(state: State, tree: int, number: int) -> None:
    _empty_slot(state, tree, number)
    state.choices[tree, number].fill(0)


@compiled
def _empty_slot(state: State, tree: int, number: int) -> None:
    slot = state.slots[tree, number]
    slot.taken = slot.owner = slot.stamp = slot.weight = slot.due = slot.leader = slot.lead = 0
    state.present[tree, number].fill(0)


@compiled
def _has_room(settings: Settings, state: State, tree: int, level: int) -> bool:
    if level == settings.depth or state.growth[tree].splits == state.leaves.shape[1] - 1:
        return False
    full = 2 * state.pairs[tree, level] == settings.level_starts[level + 2] - settings.level_starts[level + 1]
    state.events[tree // settings.sides, Event.FULL_LEVEL.value] += full
    return not full


@compiled
def _take_thresholds(state: State, tree: int, number: int, x: Array, now: int) -> None:
    """The sample's value of each candidate feature becomes that feature's next threshold."""
    slot, choices, thresholds = (
        state.slots[tree, number],
        state.choices[tree, number],
        state.thresholds[tree, number],
    )
    groups = len(choices)
    group_tests = len(thresholds) // groups
    for group in range(groups):
        thresholds[group * group_tests + slot.taken] = x[group + groups * choices[group]]
    slot.taken += 1
    slot.stamp = now


@compiled
def _count(settings: Settings, state: State, tree: int, number: int, x: Array, y: int, weight: int) -> None:
    choices, thresholds = state.choices[tree, number], state.thresholds[tree, number]
    counters = state.counters[tree, number, y]
    if not state.present[tree, number, y]:
        state.present[tree, number, y] = 1
        counters.fill(0)
    groups, tests = len(choices), len(thresholds)
    group_tests = tests // groups
    for group in range(groups):
        feature = group + groups * choices[group]
        for test in range(group * group_tests, (group + 1) * group_tests):
            counters[test] += weight * passes(settings, x, feature, thresholds[test])
    counters[tests] += weight


@compiled
def _tally(slot: Record, y: int, weight: int, now: int) -> None:
    before = slot.weight
    slot.weight += weight
    slot.stamp = now
    if slot.weight >= c.FIRST_CHECKPOINT and slot.weight ^ before > before:  # passed a power of two
        slot.due = 1

    # Boyer-Moore's majority vote finds a class that is far ahead without reading the counters.
    if slot.leader == y:
        slot.lead += weight
    elif slot.lead >= weight:
        slot.lead -= weight
    else:
        slot.leader, slot.lead = y, weight - slot.lead


@compiled
def _try_split(settings: Settings, state: State, tree: int, place: Place, now: int) -> None:
    """Schedules the slot's best split, if it is good enough."""
    leaf, level, index = place
    number = leaf & state.slots.shape[1] - 1
    counters, present = state.counters[tree, number], state.present[tree, number]
    groups = state.choices.shape[2]
    group_tests = state.thresholds.shape[2] // groups
    test = choose_test(counters, present, state.slots[tree, number].weight, group_tests)
    if test < 0:
        return
    group = test // group_tests
    split = state.splits[tree]
    split.level, split.index, split.pair = level, index, state.pairs[tree, level]
    split.feature = group + groups * state.choices[tree, number, group]
    split.threshold = state.thresholds[tree, number, test]
    split.left_leaf, split.right_leaf = leaf, state.growth[tree].splits + 1
    split.left_label, split.right_label = majority_labels(counters, present, test)
    state.schedule[tree].pending = 1
    state.schedule[tree].raised = now % c.BLOCK
