"""Online bagging: each tree's random word, and the weight and features that it gives."""

import numpy as np

from arf_hdl.constants import DRAW_STRIDE, LFSR_POLYNOMIAL, POISSON_BITS, THIRD_SIDE_KEY
from arf_sim.model.compiled import compiled
from arf_sim.model.state import Array, Settings, State


def _step_32_times(word: int) -> int:
    for _ in range(32):
        word = (word >> 1) ^ (LFSR_POLYNOMIAL if word & 1 else 0)
    return word


# The LFSR is linear, so each byte of the word can be stepped on its own.
_STEPPED_BYTES = np.array([[_step_32_times(b << (8 * n)) for b in range(256)] for n in range(4)], np.int64)


@compiled
def next_word(settings: Settings, state: State, tree: int) -> int:
    """Steps the tree's LFSR by a whole word, since neighbouring states are correlated."""
    keyed = state.generators[tree].word ^ settings.key ^ _generator_number(settings, tree)
    word = 0
    for n in range(4):
        word ^= _STEPPED_BYTES[n, (keyed >> (8 * n)) & 255]
    state.generators[tree].word = word
    return word


@compiled
def _generator_number(settings: Settings, tree: int) -> int:
    """A third side leaves the other two their numbers, so reuse changes nothing until a tree returns."""
    if not settings.reuse:
        return tree
    member, side = divmod(tree, 3)
    return 2 * member + (THIRD_SIDE_KEY if side == 2 else side)


@compiled
def poisson_weight(settings: Settings, word: int) -> int:
    return int(settings.poisson_weights[word >> (32 - POISSON_BITS)])


@compiled
def draw_features(settings: Settings, winners: Array, word: int, choices: Array) -> None:
    """One feature of each group: half the time its last winner, otherwise any."""
    features, groups = len(settings.reach), settings.groups
    for group in range(groups):
        bits = ((word << 32) | word) >> (group * DRAW_STRIDE % 32)
        size = (features - group + groups - 1) // groups
        if bits & 1 and winners[group]:
            choices[group] = winners[group] - 1
        else:
            fraction = (bits >> 1) & ((1 << settings.draw_bits) - 1)
            choices[group] = (fraction * size) >> settings.draw_bits
