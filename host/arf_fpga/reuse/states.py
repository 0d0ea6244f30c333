"""The list of forest states. A state is the numbers of trees that voted together."""

from collections.abc import Set
from dataclasses import dataclass, field

MOST_STATES = 100


@dataclass
class State:
    number: int
    trees: set[int] = field(default_factory=set)
    frequency: int = 0
    accuracy: float = 0.0  # the best that its trees have kept up while they voted
    has_returned: bool = False

    def distance(self, voting: Set[int]) -> int:
        """The edit distance: the voting trees to replace, for all of the state's own to vote."""
        return len(self.trees - voting)


def rank(states: list[State], voting: Set[int], warning: Set[int] = frozenset()) -> list[State]:
    """The states that hold no `warning` tree: the closest first, then the most frequent, then the latest.

    `states` has the least recently used first. One that has fewer trees than the forest is no closer for it.
    """
    allowed = [state for state in reversed(states) if state.trees.isdisjoint(warning)]
    return sorted(allowed, key=lambda state: (len(voting - state.trees), -state.frequency))


def use(states: list[State], state: State) -> None:
    """Counts the state, and makes it the most recently used."""
    state.frequency += 1
    states[:] = [*(other for other in states if other is not state), state]
