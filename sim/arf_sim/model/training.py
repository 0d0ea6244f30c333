"""The training engine: which leaves gather statistics, and when they are tried for a split."""

from arf_hdl import constants as c
from arf_sim.model.bagging import draw_features, next_word, poisson_weight
from arf_sim.model.broadcast import count_lead
from arf_sim.model.compiled import compiled
from arf_sim.model.inference import passes
from arf_sim.model.split_engine import choose_test, majority_labels
from arf_sim.model.state import Array, Event, Record, Settings, State

Place = tuple[int, int, int]  # a leaf's number, level and index


@compiled
def train(
    settings: Settings, state: State, tree: int, place: Place, x: Array, y: int, missed: bool, now: int
) -> None:
    leaf, level, _ = place
    number, owner = _slot_of(state, leaf), leaf >> settings.slot_bits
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
            member = member_of(settings, tree)
            state.events[member, Event.TAKEOVER.value] += slot.taken > 0
            _empty_slot(state, tree, number)
            slot.owner = owner
            draw_features(settings, state.winners[member], word, state.choices[tree, number])
            _take_thresholds(settings, state, tree, number, x, now)
    elif slot.taken < settings.group_tests:
        if word & 1:  # or else all trees would take their thresholds from the same sample
            _take_thresholds(settings, state, tree, number, x, now)
    else:
        weight = poisson_weight(settings, word)
        if slot.weight < c.LAST_CHECKPOINT and not (slot.leader == y and slot.lead >= c.MAX_LEAD):
            _count(settings, state, tree, number, x, y, weight)
            _tally(settings, slot, y, weight, now)
        if slot.due and not trying:
            _try_split(settings, state, tree, place, now)
            trial.countdown, trial.slot = settings.delay, number
            slot.due = 0
            if slot.weight >= c.LAST_CHECKPOINT:
                slot.taken = 0


@compiled
def member_of(settings: Settings, tree: int) -> int:
    return tree // 3 if settings.reuse else tree >> (settings.sides - 1)


@compiled
def _slot_of(state: State, leaf: int) -> int:
    return leaf & (state.slots.shape[1] - 1)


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
    state.events[member_of(settings, tree), Event.FULL_LEVEL.value] += full
    return not full


@compiled
def _candidate(settings: Settings, state: State, tree: int, number: int, group: int) -> int:
    return group + settings.groups * state.choices[tree, number, group]


@compiled
def _take_thresholds(settings: Settings, state: State, tree: int, number: int, x: Array, now: int) -> None:
    """The sample's value of each candidate feature becomes that feature's next threshold."""
    slot = state.slots[tree, number]
    for group in range(settings.groups):
        feature = _candidate(settings, state, tree, number, group)
        state.thresholds[tree, number, group * settings.group_tests + slot.taken] = x[feature]
    slot.taken += 1
    slot.stamp = now


@compiled
def _count(settings: Settings, state: State, tree: int, number: int, x: Array, y: int, weight: int) -> None:
    thresholds, counters = state.thresholds[tree, number], state.counters[tree, number, y]
    if not state.present[tree, number, y]:
        state.present[tree, number, y] = 1
        counters.fill(0)
    for test in range(len(thresholds)):
        feature = _candidate(settings, state, tree, number, test >> (settings.group_tests - 1))
        counters[test] += weight * passes(settings, x, feature, thresholds[test])
    counters[-1] += weight


@compiled
def _tally(settings: Settings, slot: Record, y: int, weight: int, now: int) -> None:
    before = slot.weight
    slot.weight += weight
    slot.stamp = now
    if slot.weight >= settings.grace and (slot.weight ^ before) > before:  # passed a power of two
        slot.due = 1

    count_lead(slot, y, weight)  # finds a class that is far ahead without reading the counters


@compiled
def _try_split(settings: Settings, state: State, tree: int, place: Place, now: int) -> None:
    """Schedules the slot's best split, if it is good enough."""
    leaf, level, index = place
    number = _slot_of(state, leaf)
    counters, present = state.counters[tree, number], state.present[tree, number]
    test = choose_test(settings, counters, present, state.slots[tree, number].weight)
    if test < 0:
        return
    split = state.splits[tree]
    split.level, split.index, split.pair = level, index, state.pairs[tree, level]
    split.feature = _candidate(settings, state, tree, number, test // settings.group_tests)
    split.threshold = state.thresholds[tree, number, test]
    split.left_leaf, split.right_leaf = leaf, state.growth[tree].splits + 1
    split.left_label, split.right_label = majority_labels(counters, present, test)
    state.schedule[tree].pending = 1
    state.schedule[tree].raised = now % c.BLOCK
