"""The inference engine: from the root to a leaf."""

import numpy as np

from arf_sim.model.compiled import compiled
from arf_sim.model.state import Array, Settings, State


@compiled
def passes(settings: Settings, x: Array, feature: int, threshold: int) -> bool:
    """The test of a branch, `x <= t` or `x == t`, with no jump. Samples that pass go left."""
    return np.uint64(np.int64(threshold) - np.int64(x[feature])) <= settings.reach[feature]


@compiled
def find_leaf(settings: Settings, state: State, tree: int, x: Array) -> tuple[int, int, int]:
    """The number of the leaf that `x` reaches, its level, and its index on that level."""
    level = index = 0
    node = state.nodes[tree, 0]
    while node.branch:
        level += 1
        index = 2 * node.pair + (not passes(settings, x, node.feature, node.value))
        node = state.nodes[tree, settings.level_starts[level] + index]
    return node.value, level, index
