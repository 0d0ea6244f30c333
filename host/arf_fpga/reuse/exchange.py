"""What the host does each time that it looks at the core."""

from dataclasses import dataclass, field
from math import ceil, sqrt

from arf_fpga.reuse.pool import Catalogue, Pool
from arf_fpga.reuse.port import Port, Role
from arf_fpga.reuse.search import Search
from arf_fpga.reuse.starvation import Starvation
from arf_fpga.reuse.trees import Tree
from arf_hdl.constants import BLOCK, SKILL_RATE, VERDICT_STEP
from arf_hdl.spec import Learner

_FEWEST_BLOCKS = 4  # between two exchanges of a calm forest
_GLANCING_SHARE = 0.3  # of the budget, at most
_ALERT = 2**15  # samples after a warning in which they come twice as often, if the credit is ample
_FIRST_CREDIT, _MOST_CREDIT = 2**13, 2**18  # in samples' worth of the budget

_QUIET = 512  # samples after a warning of the forest, which belong to the same change
_QUORUM = 0.4  # of the members
_USUAL_SKILL_RATE = 0.125
_FALL_SIGMAS, _LEAST_FALL = 2.5, 0.02


@dataclass
class Memory:
    """All that the host remembers, but for the trees. Time is the number of learnt samples."""

    catalogue: Catalogue
    sides: list[int]  # of each member's voting tree, at the last exchange
    warned: list[bool]  # then
    troubled: set[int]  # the members that have warned since the forest's last warning
    credit: float  # clocks that exchanges may take
    due: int  # the time of the next exchange
    now: int = 0
    last_warning: int = 0
    usual_skill: float = 0.0
    search: Search | None = None
    reused: int = 0  # trees that were replaced by a candidate
    promoted: int = 0  # and by their background tree
    row_words: dict[str, int] = field(default_factory=dict)  # of each region, when the forest was fresh

    @classmethod
    def fresh(cls, learner: Learner) -> "Memory":
        members = learner.trees
        return cls(
            Catalogue(list(range(members)), members),
            sides=[0] * members,
            warned=[False] * members,
            troubled=set(),
            credit=learner.reuse_clocks * _FIRST_CREDIT,
            due=VERDICT_STEP + learner.delay + 1,  # and whole blocks later, so that no verdict is under way
        )


class Exchange:
    """`run` it when `memory.now` reaches `memory.due`."""

    def __init__(self, learner: Learner, port: Port, memory: Memory, trees: dict[int, Tree]) -> None:
        self._learner, self.port, self.memory = learner, port, memory
        # Prices stay when a forest grows, since the row at which it does depends on how calls are cut.
        port.row_words = memory.row_words = memory.row_words or port.row_words
        self.pool = Pool(learner, memory.catalogue, trees)
        self._starvation = Starvation(learner)
        blocks = port.glance_clocks / (_GLANCING_SHARE * learner.reuse_clocks * BLOCK)
        self._calm_blocks = max(ceil(blocks), _FEWEST_BLOCKS)

    def run(self) -> None:
        memory, port = self.memory, self.port
        port.clocks = 0
        glance = port.glance(memory.sides)
        promoted = [member for member, side in enumerate(glance.sides) if side != memory.sides[member]]
        warning = {member for member, warned in enumerate(glance.warned) if warned > memory.warned[member]}
        memory.troubled |= {*warning, *promoted}
        memory.warned = glance.warned
        if self._forest_warns(glance.skill):
            self._begin_search(promoted)
        if self._changing:
            # A tree that warns now is leaving its state, even if it is never replaced.
            for member in sorted(memory.troubled | {m for m, warned in enumerate(glance.warned) if warned}):
                self.pool.part_with(member)
        if memory.search or promoted:
            self._replace(promoted)
        memory.sides = port.sides
        self._plan_next()

    @property
    def _clocks_left(self) -> float:
        return self.memory.credit - self.port.clocks

    @property
    def _changing(self) -> bool:
        return self.memory.now - self.memory.last_warning < _QUIET

    def _forest_warns(self, skill: float) -> bool:
        """When enough members have warned, or sooner, when their mean accuracy falls by more than chance."""
        memory = self.memory
        if memory.search or self._changing:
            memory.usual_skill = skill
            return False
        usual = memory.usual_skill
        memory.usual_skill += (skill - usual) * _USUAL_SKILL_RATE
        sigma = sqrt(usual * (1 - usual) / 2 ** (SKILL_RATE + 1))
        fallen = usual - skill > max(_FALL_SIGMAS * sigma, _LEAST_FALL)
        return fallen or len(memory.troubled) >= _QUORUM * self._learner.trees

    def _begin_search(self, promoted: list[int]) -> None:
        memory = self.memory
        memory.last_warning, memory.troubled = memory.now, set()
        # A tree that has just retired is still there, unless a new background tree has begun in its place.
        places = [
            (member, Role.BACKGROUND if member in promoted else Role.VOTING)
            for member, warned in enumerate(memory.warned)
            if not (warned and member in promoted)
        ]
        clocks = self._clocks_left
        extents = dict(zip(places, self.port.extents(places), strict=True)) if places and clocks > 0 else {}
        self._starvation.note_change(clocks, sum(map(self.port.words, extents.values())))
        if extents:
            left = self.pool.keep(self.port, extents, clocks)
            left.accuracy = max(left.accuracy, memory.usual_skill)
            memory.search = Search.begin(self.pool, left.trees)

    def _replace(self, promoted: list[int]) -> None:
        memory, learner, search = self.memory, self._learner, self.memory.search
        pairs = [(member, role) for member in promoted for role in (Role.VOTING, Role.BACKGROUND)]
        scores = self.port.scores(sorted({*pairs, *(search.places(learner.trees) if search else ())}))
        memory.promoted += len(promoted)
        for member in promoted:
            lead = scores[member, Role.VOTING].kappa - scores[member, Role.BACKGROUND].kappa
            if lead >= learner.reuse_delta or memory.warned[member]:
                memory.catalogue.renumber(member)
        if not search:
            return
        returning = search.judge(self.pool, scores, learner.reuse_epsilon) if search.candidates else []
        search.offer(self.pool, self.port, self._clocks_left)
        self.port.set_roles(search.candidates, returning)
        for member in returning:
            memory.warned[member] = False
        memory.troubled -= set(returning)
        memory.reused += len(returning)
        memory.search = search if search.candidates else None

    def _plan_next(self) -> None:
        """The budget stands for half a sample's clocks, so a candidate in every member costs twice that."""
        memory, budget = self.memory, self._learner.reuse_clocks
        alert = memory.now - memory.last_warning < _ALERT and self._clocks_left > budget * _FIRST_CREDIT
        samples = BLOCK if memory.search else BLOCK * (self._calm_blocks >> alert)
        visiting = 2 * len(memory.search.candidates) / self._learner.trees if memory.search else 0
        memory.credit = min(self._clocks_left + samples * budget * (1 - visiting), budget * _MOST_CREDIT)
        memory.due += samples
