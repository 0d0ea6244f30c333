"""Leaf update: what a leaf predicts, and how it follows its labels."""

from arf_hdl.constants import (
    CERTAIN,
    RECENCY_LIMIT,
    RECENCY_TRUSTED,
    SKILL_BITS,
    SKILL_RATE,
    SLOWEST_RATE,
    VOTE_WEIGHTS,
)
from arf_sim.model.compiled import compiled
from arf_sim.model.logarithm import leading_one
from arf_sim.model.state import Array, Settings, State


@compiled
def answers_last_label(settings: Settings, state: State, tree: int, recency: bool) -> bool:
    return settings.hard_votes or (recency and state.standing[tree].trust > RECENCY_TRUSTED)


@compiled
def vote(settings: Settings, state: State, tree: int, leaf: int, recency: bool, scores: Array) -> None:
    weight = 1 if settings.hard_votes else VOTE_WEIGHTS[state.standing[tree].skill >> (SKILL_BITS - 3)]
    if answers_last_label(settings, state, tree, recency):
        scores[state.leaves[tree, leaf].last] += weight * CERTAIN
    else:
        for label in range(len(scores)):
            scores[label] += weight * state.probabilities[tree, leaf, label]


@compiled
def update_leaf(
    settings: Settings, state: State, tree: int, leaf: int, y: int, recency: bool
) -> tuple[bool, bool]:
    """Learns `y`. Returns whether the probabilities missed it, and whether the tree's answer did."""
    record, probabilities = state.leaves[tree, leaf], state.probabilities[tree, leaf]
    rivals = 0
    for label in range(len(probabilities)):
        rivals += probabilities[label] >= probabilities[y]
    missed = rivals > 1
    last_missed = record.last != y
    erred = last_missed if answers_last_label(settings, state, tree, recency) else missed

    standing = state.standing[tree]
    standing.trust = min(max(standing.trust + missed - last_missed, -RECENCY_LIMIT), RECENCY_LIMIT - 1)
    standing.skill += ((0 if erred else 2**SKILL_BITS - 1) - standing.skill) >> SKILL_RATE

    # A running mean at first, then a moving average. A surprise moves it twice as far.
    surprised = probabilities[y] <= CERTAIN // 2
    rate = max(leading_one(record.seen + 1) - surprised, 1)
    doubt = CERTAIN - probabilities[y]
    for label in range(len(probabilities)):
        probabilities[label] = _shrink(probabilities[label], rate)
    probabilities[y] = CERTAIN - _shrink(doubt, rate)
    if not (settings.hard_votes and missed):  # a hard vote is the last label that led the probabilities
        record.last = y
    record.seen = min(record.seen + 1, 2**SLOWEST_RATE - 1)
    return missed, erred


@compiled
def _shrink(value: int, rate: int) -> int:
    """Takes off 2^-rate of the value and one more, so that it does reach zero."""
    return value - (value >> rate) - (value != 0)
