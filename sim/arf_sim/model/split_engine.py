"""The split engine: information gain, and the Hoeffding test.

`counters[label, test]` is the weight of that class that passed the test; the last column is its total.
"""

from arf_hdl.constants import BOUND_SHIFT, N_LOG_N
from arf_sim.model.compiled import compiled
from arf_sim.model.state import Array, Settings


@compiled
def entropy(counters: Array, present: Array, weight: int, test: int) -> int:
    """The entropy that a test leaves, times the slot's weight."""
    left = within_classes = 0
    for label in range(len(present)):
        if present[label]:
            passed, total = counters[label, test], counters[label, -1]
            left += passed
            within_classes += N_LOG_N[passed] + N_LOG_N[total - passed]
    return N_LOG_N[left] + N_LOG_N[weight - left] - within_classes


@compiled
def choose_test(settings: Settings, counters: Array, present: Array, weight: int) -> int:
    """The test to split on, or -1."""
    tests = counters.shape[1] - 1
    unsplit = entropy(counters, present, weight, tests)  # the total is a test that everything passes
    best = second = unsplit
    best_test = -1
    for test in range(tests):
        candidate = entropy(counters, present, weight, test)
        same_feature = settings.group_tests == 2 and test >> 1 == best_test >> 1
        if candidate < best:
            if not same_feature:
                second = best
            best, best_test = candidate, test
        elif not same_feature:
            second = min(second, candidate)

    bounds = settings.split_bounds[weight >> BOUND_SHIFT]
    return best_test if second - best > bounds[0] or unsplit - best > bounds[1] else -1


@compiled
def majority_labels(counters: Array, present: Array, test: int) -> tuple[int, int]:
    """The heaviest class on the left and on the right of a test; the lowest of equals."""
    left = right = most_left = most_right = 0
    for label in range(len(present)):
        if present[label]:
            passed = int(counters[label, test])
            failed = counters[label, -1] - passed
            if passed > most_left:
                left, most_left = label, passed
            if failed > most_right:
                right, most_right = label, failed
    return left, right
