"""What the forest does with each sample."""

from arf_hdl.constants import CLOCK_BITS
from arf_hdl.samples import Mode

from .adwin import watch
from .compiled import compiled, entry_point
from .inference import find_leaf
from .leaf_update import update_leaf, vote
from .management import land_decisions
from .state import Array, Settings, State
from .training import train

_PREDICT, _LEARN, _RECENCY = int(Mode.PREDICT), int(Mode.LEARN), int(Mode.RECENCY)


@entry_point
def process(
    settings: Settings, state: State, codes: Array, labels: Array, modes: Array, scores: Array
) -> None:
    """Adds every member's votes to `scores`, and learns. Members share nothing, so each runs on its own."""
    for member in range(len(state.roles)):
        now = state.clock[0].now
        for n in range(len(codes)):
            # As in the gateware, a label that names no class is not learnt.
            learn = modes[n] & _LEARN != 0 and labels[n] < scores.shape[1]
            recency = modes[n] & _RECENCY != 0
            if learn or modes[n] & _PREDICT:
                _visit(settings, state, member, codes[n], int(labels[n]), learn, recency, now, scores[n])
            now = (now + learn) % 2**CLOCK_BITS
    state.clock[0].now = now


@compiled
def _visit(
    settings: Settings,
    state: State,
    member: int,
    x: Array,
    y: int,
    learn: bool,
    recency: bool,
    now: int,
    scores: Array,
) -> None:
    roles = state.roles[member]
    for in_background in range(1 + roles.background if learn else 1):
        tree = member * settings.sides + (roles.side ^ in_background)
        place = find_leaf(settings, state, tree, x)
        if not in_background:
            vote(state, tree, place[0], recency, scores)
        if learn:
            missed, erred = update_leaf(state, tree, place[0], y, recency)
            train(settings, state, tree, place, x, y, missed, now)
            if not in_background:
                watch(settings, state, member, erred, now)
    if learn:
        land_decisions(settings, state, member, now)
