"""The retired trees, and the states that they belong to."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from arf_fpga.reuse.port import Place, Port
from arf_fpga.reuse.states import MOST_STATES, State, rank, use
from arf_fpga.reuse.trees import Extent, Tree
from arf_hdl.spec import Learner

_WORTH_FETCHING = 1.125  # a tree's leaves, over those of its copy in the pool
_RESERVE = 1.25  # what it takes to try some states and bring one back, over the words of the largest


@dataclass
class Catalogue:
    """Who is who. A tree keeps its number while it serves the same concept, in the forest or in the pool."""

    voting: list[int]  # for each member
    numbers: int  # given out so far, to trees and to states
    states: list[State] = field(default_factory=list)  # the least recently used first

    def new_number(self) -> int:
        self.numbers += 1
        return self.numbers - 1

    def renumber(self, member: int) -> None:
        """The member's tree is a new one from now on, and will not overwrite the one that it was."""
        self.voting[member] = self.new_number()

    def state(self, number: int) -> State:
        return next(state for state in self.states if state.number == number)


class Pool:
    """Each tree belongs to one state, and leaves the pool with it."""

    def __init__(self, learner: Learner, catalogue: Catalogue, trees: dict[int, Tree]) -> None:
        self._learner, self.catalogue, self.trees = learner, catalogue, trees

    def words(self, port: Port, state: State) -> int:
        return sum(port.words(self.trees[number].extent) for number in state.trees)

    def part_with(self, member: int) -> None:
        """The pool's copy of the member's tree, if there is one, stays as it is from now on."""
        if self.catalogue.voting[member] in self.trees:
            self.catalogue.renumber(member)

    def keep(self, port: Port, extents: Mapping[Place, Extent], clocks: float) -> State:
        """Copies the forest that is about to change into its state, the trees that have grown most first.

        It leaves enough of the `clocks` to bring a state back.
        """
        catalogue, state = self.catalogue, self._present_state()
        voting = catalogue.voting
        for member, number in enumerate(voting):
            if number not in state.trees:
                self.part_with(member)

        growth = {place: extents[place]["leaves"] / self._leaves(voting[place[0]]) for place in extents}
        largest = max((self.words(port, other) for other in catalogue.states), default=0)
        own = self.words(port, state)
        chosen = []
        for place in sorted(extents, key=lambda place: -growth[place]):
            words = port.words(extents[place])
            own += words * (voting[place[0]] not in state.trees and len(state.trees) < len(voting))
            clocks -= words
            if growth[place] < _WORTH_FETCHING or clocks < _RESERVE * max(largest, own):
                break
            chosen.append(place)

        if chosen:
            fetched = port.fetch(chosen, [extents[place] for place in chosen])
            for (member, _), tree in zip(chosen, fetched, strict=True):
                self._add(state, voting[member], tree)
        if state.trees:
            use(catalogue.states, state)
            self._evict()
        return state

    def _present_state(self) -> State:
        """The closest known state, if it is within `reuse_distance` of the forest, or else a new one."""
        voting = set(self.catalogue.voting)
        for state in rank(self.catalogue.states, voting)[:1]:
            near = state.distance(voting) <= self._learner.reuse_distance * len(state.trees)
            if near and not state.trees.isdisjoint(voting):
                return state
        return State(self.catalogue.new_number())

    def _leaves(self, number: int) -> float:
        return self.trees[number].leaves if number in self.trees else 0.5

    def _add(self, state: State, number: int, tree: Tree) -> None:
        """A full state gives up its smallest tree that no longer votes."""
        if number not in state.trees and len(state.trees) == self._learner.trees:
            spare = min(sorted(state.trees - set(self.catalogue.voting)), key=self._leaves)
            state.trees.remove(spare)
            del self.trees[spare]
        state.trees.add(number)
        self.trees[number] = tree

    def _evict(self) -> None:
        states = self.catalogue.states
        while len(states) > MOST_STATES or len(self.trees) > self._learner.reuse_pool * self._learner.trees:
            for number in states.pop(0).trees:
                del self.trees[number]
