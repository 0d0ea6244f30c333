"""The search for a state to return to, after a warning: the paper's Algorithm 1, over several exchanges."""

from dataclasses import dataclass, field
from itertools import cycle
from math import fsum

from arf_fpga.reuse.pool import Pool
from arf_fpga.reuse.port import Place, Port, Role
from arf_fpga.reuse.states import State, rank
from arf_fpga.reuse.trees import Tree

_STATES_AT_ONCE = 5
_PROBES = 3  # trees of a state that stand for it
_PROBING_ROUNDS = 4  # a round is a block of samples
_GROUPS = 2  # of states that are probed
_RETURNING_ROUNDS = 4
# A state matches if its probes lead the voting trees by this much kappa, and more while the counts are few.
_LEAD, _EARLY_LEAD = 0.1, 0.15


@dataclass
class Search:
    """Probes a few trees of the best-ranked states, and then offers all trees of the one that matches."""

    untried: list[int]  # states, the best first
    probed: list[int] = field(default_factory=list)
    match: int | None = None
    rounds: int = 0  # of these probes, or since the match
    candidates: dict[int, int] = field(default_factory=dict)  # the number of each member's
    returned: list[int] = field(default_factory=list)  # members

    @classmethod
    def begin(cls, pool: Pool, warning: set[int]) -> "Search":
        catalogue = pool.catalogue
        ranked = rank(catalogue.states, set(catalogue.voting), warning)
        return cls([state.number for state in ranked[: _GROUPS * _STATES_AT_ONCE]])

    def places(self, members: int) -> list[Place]:
        """The trees whose kappa `judge` needs."""
        voting = [(member, Role.VOTING) for member in range(members)]
        return voting + [(member, Role.CANDIDATE) for member in self.candidates] if self.candidates else []

    def judge(self, pool: Pool, kappas: dict[Place, float], epsilon: float) -> list[int]:
        """Ends a round. Returns the members whose candidate now replaces their voting tree."""
        self.rounds += 1
        if self.match is None:
            self._look_for_match(pool, kappas)
        if self.match is None:
            return []
        trees = pool.catalogue.state(self.match).trees
        self.candidates = {member: number for member, number in self.candidates.items() if number in trees}
        winners = [
            member
            for member in self.candidates
            if kappas[member, Role.CANDIDATE] - kappas[member, Role.VOTING] >= epsilon
        ]
        for member in winners:
            pool.catalogue.voting[member] = self.candidates.pop(member)
        self.returned += winners
        return winners

    def offer(self, pool: Pool, port: Port, clocks: float) -> None:
        """Loads the next round's candidates, as far as the `clocks` go. With none, the search is over."""
        members = range(len(pool.catalogue.voting))
        if self.match is not None:
            if self.rounds == _RETURNING_ROUNDS:
                self.candidates = {}
                return
            states = [pool.catalogue.state(self.match)]
            free = [m for m in members if m not in self.returned and m not in self.candidates]
        elif self.candidates and self.rounds < _PROBING_ROUNDS:
            return
        else:
            count = min(_STATES_AT_ONCE, len(members))
            self.probed, self.untried = self.untried[:count], self.untried[count:]
            self.candidates, self.rounds = {}, 0
            states = [pool.catalogue.state(number) for number in self.probed]
            # Probes are wasted unless a good part of the match can follow.
            affordable = states and 2 * clocks > pool.words(states[0])
            free = list(members[: _PROBES * len(states)]) if affordable else []
        port.load(self._deal(pool, port, states, free, clocks))

    def _look_for_match(self, pool: Pool, kappas: dict[Place, float]) -> None:
        voting = _mean([kappa for (_, role), kappa in kappas.items() if role == Role.VOTING])
        leads = {}
        for number in self.probed:
            trees = pool.catalogue.state(number).trees
            if probes := [member for member, tree in self.candidates.items() if tree in trees]:
                leads[number] = _mean([kappas[member, Role.CANDIDATE] for member in probes]) - voting
        best = max(leads, key=leads.__getitem__)
        if leads[best] >= _LEAD + _EARLY_LEAD / self.rounds:
            self.match, self.rounds = best, 0

    def _deal(
        self, pool: Pool, port: Port, states: list[State], members: list[int], clocks: float
    ) -> dict[int, Tree]:
        """The members take the states in turn, and each state's largest tree that is not on the core."""
        taken, loads = {*pool.catalogue.voting, *self.candidates.values()}, {}
        for member, state in zip(members, cycle(states)):
            if left := sorted(state.trees - taken):
                number = max(left, key=lambda number: pool.trees[number].leaves)
                if (clocks := clocks - port.loading_clocks(pool.trees[number])) < 0:
                    break
                taken.add(number)
                self.candidates[member], loads[member] = number, pool.trees[number]
        return loads


def _mean(values: list[float]) -> float:
    return fsum(values) / len(values)
