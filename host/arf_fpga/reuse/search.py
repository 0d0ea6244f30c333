"""The search for a state to return to, after a warning: the paper's Algorithm 1, over several exchanges."""

from dataclasses import dataclass, field
from itertools import cycle
from math import fsum

from arf_fpga.reuse.kappa import Score
from arf_fpga.reuse.pool import Pool
from arf_fpga.reuse.port import Place, Port, Role
from arf_fpga.reuse.states import State, rank

_MOST_TRIED = 10  # states in one search
_STATES_AT_ONCE = 5
_PROBES = 3  # trees of a state that stand for it
_ROUNDS = 4  # of each stage; a round is a block of samples
_PATIENCE = 2  # rounds in which a match may be confirmed
# The mean kappa by which a state's candidates must lead the voting trees, and chance.
_LEAD = 0.1
_EARLY_LEAD = 0.15  # more for a few probes, divided by their rounds
_MEDIOCRE = 0.15  # a state whose accuracy is further below that of one that has returned is not tried
_SHORTFALL = 0.1  # by which a match's accuracy may be below what it was


@dataclass
class Search:
    """Probes a few trees of the best-ranked states, and then tries all trees of the one that matches.

    Only if these confirm the match do any replace a voting tree. A wrong one would learn another concept,
    and then overwrite its state.
    """

    untried: list[int]  # states, the best first
    probed: list[int] = field(default_factory=list)
    match: int | None = None
    rounds: int = 0  # of this stage
    candidates: dict[int, int] = field(default_factory=dict)  # the number of each member's
    returned: list[int] = field(default_factory=list)  # members

    @classmethod
    def begin(cls, pool: Pool, warning: set[int]) -> "Search":
        catalogue = pool.catalogue
        ranked = rank(catalogue.states, set(catalogue.voting), warning)
        # Trees that learnt a blend of concepts are full of useless tests, and no drift would replace them.
        best = max((state.accuracy for state in catalogue.states if state.has_returned), default=0)
        least = best - _MEDIOCRE
        return cls([state.number for state in ranked if state.accuracy >= least][:_MOST_TRIED])

    def places(self, members: int) -> list[Place]:
        """The trees whose kappa `judge` needs."""
        voting = [(member, Role.VOTING) for member in range(members)]
        return voting + [(member, Role.CANDIDATE) for member in self.candidates] if self.candidates else []

    def judge(self, pool: Pool, scores: dict[Place, Score], epsilon: float) -> list[int]:
        """Ends a round. Returns the members whose candidate now replaces their voting tree."""
        self.rounds += 1
        leads = self._leads(pool, scores)
        if self.match is None:
            best = max(leads, key=leads.__getitem__)
            if leads[best] >= _LEAD + _EARLY_LEAD / self.rounds:
                trees = pool.catalogue.state(best).trees
                self.candidates = {member: tree for member, tree in self.candidates.items() if tree in trees}
                self.match, self.rounds = best, 0
            return []
        accuracy = _mean([scores[member, Role.CANDIDATE].accuracy for member in self.candidates])
        familiar = accuracy >= pool.catalogue.state(self.match).accuracy - _SHORTFALL
        if not (self.returned or (familiar and leads[self.match] >= _LEAD)):
            if self.rounds >= _PATIENCE:
                self.untried[:0] = [number for number in self.probed if number != self.match]
                self.match, self.candidates = None, {}
            return []
        winners = [
            member
            for member in self.candidates
            if scores[member, Role.CANDIDATE].kappa - scores[member, Role.VOTING].kappa >= epsilon
        ]
        for member in winners:
            pool.catalogue.voting[member] = self.candidates.pop(member)
        self.returned += winners
        pool.catalogue.state(self.match).has_returned |= bool(winners)
        return winners

    def offer(self, pool: Pool, port: Port, clocks: float) -> None:
        """Loads the next round's candidates, as far as the `clocks` go. With none, the search is over."""
        members = range(len(pool.catalogue.voting))
        if self.rounds >= _ROUNDS:
            self.candidates = {}
        if self.match is not None:
            if self.rounds == 0:
                free = [member for member in members if member not in self.candidates]
                self._deal(pool, port, [pool.catalogue.state(self.match)], free, clocks)
        elif not self.candidates:
            count = min(_STATES_AT_ONCE, len(members))
            self.probed, self.untried, self.rounds = self.untried[:count], self.untried[count:], 0
            states = [pool.catalogue.state(number) for number in self.probed]
            # Probes are wasted unless a good part of the match can follow.
            if states and 2 * clocks > pool.words(port, states[0]):
                self._deal(pool, port, states, list(members[: _PROBES * len(states)]), clocks)

    def _leads(self, pool: Pool, scores: dict[Place, Score]) -> dict[int, float]:
        """Of each state that has candidates."""
        voting = _mean([score.kappa for (_, role), score in scores.items() if role == Role.VOTING])
        leads, bar = {}, max(voting, 0)
        for number in self.probed:
            trees = pool.catalogue.state(number).trees
            if members := [member for member, tree in self.candidates.items() if tree in trees]:
                leads[number] = _mean([scores[member, Role.CANDIDATE].kappa for member in members]) - bar
        return leads

    def _deal(self, pool: Pool, port: Port, states: list[State], members: list[int], clocks: float) -> None:
        """The members take the states in turn, and each state's largest tree that is not on the core."""
        taken, loads = {*pool.catalogue.voting, *self.candidates.values()}, {}
        for member, state in zip(members, cycle(states)):
            if left := sorted(state.trees - taken):
                number = max(left, key=lambda number: pool.trees[number].leaves)
                if (clocks := clocks - port.loading_clocks(pool.trees[number])) < 0:
                    break
                taken.add(number)
                self.candidates[member], loads[member] = number, pool.trees[number]
        port.load(loads)


def _mean(values: list[float]) -> float:
    return fsum(values) / len(values)
