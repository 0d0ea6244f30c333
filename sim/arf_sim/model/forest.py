"""What each member of the forest does with a sample."""

from arf_hdl.samples import Mode
from arf_sim.model.adwin import watch
from arf_sim.model.agreement import count_agreement
from arf_sim.model.broadcast import NOT_LEARNT
from arf_sim.model.compiled import entry_point
from arf_sim.model.inference import find_leaf
from arf_sim.model.leaf_update import update_leaf, vote
from arf_sim.model.management import background_side, candidate_side, land_decisions
from arf_sim.model.state import Array, Settings, State
from arf_sim.model.training import train

_RECENCY = int(Mode.RECENCY)


@entry_point
def process(
    settings: Settings,
    state: State,
    members: Array,
    features: Array,
    labels: Array,
    modes: Array,
    stamps: Array,
    scores: Array,
) -> None:
    """Adds the members' votes to `scores`, and learns. Members share nothing, so each runs on its own."""
    for member in members:
        roles, first_tree = state.roles[member], member * settings.sides
        for n in range(len(features)):
            x, y, now, recency = features[n], int(labels[n]), stamps[n], (modes[n] & _RECENCY) != 0
            tree = first_tree + roles.side
            place = find_leaf(settings, state, tree, x)
            vote(settings, state, tree, place[0], recency, scores[n])
            if now == NOT_LEARNT:
                continue

            if settings.reuse:
                count_agreement(settings, state, tree, place[0], y, recency, now)
            missed, erred = update_leaf(settings, state, tree, place[0], y, recency)
            train(settings, state, tree, place, x, y, missed, now)
            rival_erred = erred
            if roles.background:
                rival = first_tree + background_side(settings, roles)
                place = find_leaf(settings, state, rival, x)
                if settings.reuse:
                    count_agreement(settings, state, rival, place[0], y, recency, now)
                missed, rival_erred = update_leaf(settings, state, rival, place[0], y, recency)
                train(settings, state, rival, place, x, y, missed, now)
            if roles.candidate:
                candidate = first_tree + candidate_side(roles)
                place = find_leaf(settings, state, candidate, x)
                count_agreement(settings, state, candidate, place[0], y, recency, now)
            watch(settings, state, member, erred, rival_erred, now)
            land_decisions(settings, state, member, now)
