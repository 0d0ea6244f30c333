"""Forest management: the only writer of the trees. Decisions land here `delay` samples after they arise."""

from arf_hdl.constants import BLOCK, CERTAIN, CHILD_SEEN, VERDICT_STEP, Action
from arf_sim.model.agreement import forget_agreement
from arf_sim.model.compiled import compiled
from arf_sim.model.state import Event, Record, Settings, State
from arf_sim.model.training import member_of, release_slot


@compiled
def background_side(settings: Settings, roles: Record) -> int:
    return (roles.side + 1 + roles.turned) % 3 if settings.reuse else 1 - roles.side


@compiled
def candidate_side(roles: Record) -> int:
    return (roles.side + 2 - roles.turned) % 3


@compiled
def land_decisions(settings: Settings, state: State, member: int, now: int) -> None:
    raised = (now - settings.delay) % BLOCK
    trees = range(member * settings.sides, (member + 1) * settings.sides)
    for tree in trees:
        entry = state.schedule[tree]
        if entry.pending and entry.raised == raised:
            entry.pending = 0
            if entry.cancelled:
                state.events[member, Event.CANCELLED_SPLIT.value] += 1
            else:
                _split(settings, state, tree)
    if raised == VERDICT_STEP:
        _obey_verdict(settings, state, member)
    # By now every split that was raised before the last verdict landed has come due.
    if (raised - settings.delay) % BLOCK == VERDICT_STEP:
        for tree in trees:
            state.schedule[tree].cancelled = 0


@compiled
def _obey_verdict(settings: Settings, state: State, member: int) -> None:
    verdict, roles, events = state.verdicts[member], state.roles[member], state.events[member]
    first_tree = member * settings.sides
    if verdict.action == Action.START.value:
        _reset(settings, state, first_tree + background_side(settings, roles))
        roles.background = 1
    elif verdict.action == Action.DROP.value:
        events[Event.EXPIRY.value] += roles.background
        roles.background = 0
    elif verdict.action == Action.PROMOTE.value:
        roles.side, roles.background = background_side(settings, roles), 0
        roles.turned ^= settings.reuse
        events[Event.PROMOTION.value] += 1
    elif verdict.action == Action.RESTART.value:
        _reset(settings, state, first_tree)
        state.schedule[first_tree].cancelled = 1
        events[Event.RESTART.value] += 1
    if verdict.forget:
        state.windows[member].primed = 0
        events[Event.FORGETTING.value] += 1
    verdict.action = verdict.forget = 0


@compiled
def _reset(settings: Settings, state: State, tree: int) -> None:
    """Only the root is rewritten; whatever hung below it is overwritten as the tree grows again."""
    _plant(settings, state, tree, 0, 0, 0)
    state.growth[tree].splits = state.standing[tree].trust = state.standing[tree].skill = 0
    state.pairs[tree].fill(0)
    if settings.reuse:
        forget_agreement(state, tree)


@compiled
def _split(settings: Settings, state: State, tree: int) -> None:
    split, member = state.splits[tree], member_of(settings, tree)
    parent = state.nodes[tree, settings.level_starts[split.level] + split.index]
    parent.branch, parent.feature, parent.value, parent.pair = 1, split.feature, split.threshold, split.pair
    for side, leaf, label in (
        (0, split.left_leaf, split.left_label),
        (1, split.right_leaf, split.right_label),
    ):
        _plant(settings, state, tree, split.level + 1, 2 * split.pair + side, leaf)
        state.probabilities[tree, leaf, label] = CERTAIN
        state.leaves[tree, leaf].last = label
        state.leaves[tree, leaf].seen = CHILD_SEEN
    state.growth[tree].splits += 1
    state.pairs[tree, split.level] += 1

    choice, group = divmod(split.feature, settings.groups)
    if group + settings.groups < len(settings.reach):  # the group has more than one feature
        state.winners[member, group] = choice + 1
    state.events[member, Event.SPLIT.value] += 1


@compiled
def _plant(settings: Settings, state: State, tree: int, level: int, index: int, leaf: int) -> None:
    """Writes a leaf that knows nothing."""
    node = state.nodes[tree, settings.level_starts[level] + index]
    node.branch, node.feature, node.value, node.pair = 0, 0, leaf, 0
    state.probabilities[tree, leaf].fill(0)
    state.leaves[tree, leaf].last = state.leaves[tree, leaf].seen = 0
    # A left child frees its parent's slot. The first leaf to map to a slot frees it of an earlier tree.
    slots = state.slots.shape[1]
    if index % 2 == 0 or leaf < slots:
        release_slot(state, tree, leaf % slots)
