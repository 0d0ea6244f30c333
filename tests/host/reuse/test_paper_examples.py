"""The worked examples in section IV of Wu, Koh and Russello. Bit n of a pattern stands for tree n."""

import numpy as np
import pytest

from arf_fpga.reuse.exchange import Exchange, Memory
from arf_fpga.reuse.pool import Catalogue
from arf_fpga.reuse.port import Port, Role
from arf_fpga.reuse.search import Search
from arf_fpga.reuse.states import State, rank, use
from arf_sim.model import Model
from host.reuse.scenario import recurring_stream, reusing_spec

SPEC = reusing_spec(trees=3)


def trees(pattern):
    return {number for number, bit in enumerate(pattern) if bit == "1"}


class Stage:
    """A forest of three that has learnt a little, with roles and kappas that the test sets."""

    def __init__(self, voting, numbers, states=()):
        self.model = Model(SPEC)
        self.model.process(recurring_stream(700))
        self.model.write_rows({region: (np.arange(3), {}) for region in ("roles", "alarms")})
        self.memory = Memory.fresh(SPEC.learner)
        self.memory.catalogue = self.catalogue = Catalogue(voting, numbers, list(states))
        self.memory.now = self.memory.due = 1000
        self.port = Port(self.model, self.model.geometry)
        self.port.glance([0, 0, 0])
        self.exchange = Exchange(SPEC.learner, self.port, self.memory, {})
        self.pool = self.exchange.pool
        self.pool.trees |= {number: self.tree(2, Role.VOTING) for state in states for number in state.trees}

    def tree(self, member, role):
        return self.port.fetch([(member, role)], self.port.extents([(member, role)]))[0]

    def set_roles(self, member, **fields):
        self.model.write_rows({"roles": (np.array([member]), fields)})

    def score(self, member, side, kappa):
        """With two classes that are answered and seen equally often, chance gets half right."""
        halves = np.array([[100, 100, 0]])
        counts = {"hits": round(100 + 100 * kappa), "answers": halves, "labels": halves}
        self.model.write_rows({"agreement": (np.array([3 * member + side]), counts)})


def same(a, b):
    return a.extent == b.extent and all(np.array_equal(a.words[key], b.words[key]) for key in a.words)


def figure_5_states():
    """The paper gives state 1. State 0 is as close but rarer, and state 2 holds the warning tree."""
    return [State(10, trees("1010010"), 1), State(11, trees("1110000"), 2), State(12, trees("1000101"), 9)]


def test_figure_5_matches_by_distance_then_frequency_without_the_warning_tree():
    states = figure_5_states()
    rare, frequent, with_warning = states
    assert rank(states, trees("1010100"), warning={4}) == [frequent, rare]

    use(states, frequent)
    assert states == [rare, with_warning, frequent] and frequent.frequency == 3


def test_distance_comes_before_frequency():
    near, far = State(10, trees("1110000"), 1), State(11, trees("1100010"), 50)
    assert rank([near, far], trees("1010100"), warning={4}) == [near, far]


def test_figure_5_loads_the_matching_states_missing_tree():
    stage = Stage([0, 4, 2], 13, figure_5_states())
    stage.pool.trees[1] = wanted = stage.tree(1, Role.VOTING)
    search = Search.begin(stage.pool, warning={4})
    search.offer(stage.pool, stage.port, clocks=10**6)
    assert search.probed == [11, 10]
    assert search.candidates == {0: 1, 1: 5}  # the second best state gets a probe too
    assert same(stage.tree(0, Role.CANDIDATE), wanted)
    assert not same(wanted, stage.pool.trees[5])


def test_figure_4_a_retired_tree_is_copied_to_the_pool_and_its_background_tree_gets_a_new_number():
    stage = Stage([0, 1, 2], 3)
    retiring = stage.tree(1, Role.VOTING)
    stage.memory.troubled = {0, 2}
    stage.set_roles(1, side=1, turned=1)  # as the core leaves it after a promotion
    stage.score(1, 0, 0.1)
    stage.score(1, 1, 0.5)
    stage.exchange.run()
    (state,) = stage.catalogue.states
    assert state.trees == trees("111") and same(stage.pool.trees[1], retiring)
    assert stage.catalogue.voting[1] not in {*state.trees, state.number}
    assert stage.catalogue.voting[::2] == [0, 2]


@pytest.mark.parametrize(
    ("candidates_lead", "backgrounds_lead", "pattern"),
    [(0.4, 0.3, "0010101"), (0.4, 0.03, "0011100"), (0.03, 0.3, "1010001"), (0.03, 0.03, "1011000")],
    ids=["as-in-the-paper", "within-delta", "within-epsilon", "within-both"],
)
def test_figure_6_replaces_one_tree_by_a_candidate_and_one_by_its_background_tree(
    candidates_lead, backgrounds_lead, pattern
):
    stage = Stage([2, 0, 3], 6, [State(5, trees("0000100"))])
    assert set(stage.catalogue.voting) == trees("1011000")
    candidate = stage.pool.trees[4]
    stage.port.load({1: candidate})
    stage.memory.search = Search([], probed=[5], match=5, candidates={1: 4})
    stage.set_roles(1, background=1, candidate=1)
    stage.set_roles(2, side=1, turned=1)
    kappas = {(0, 0): 0, (1, 0): 0.4, (1, 2): 0.4 + candidates_lead, (2, 0): 0, (2, 1): backgrounds_lead}
    for place, kappa in kappas.items():
        stage.score(*place, kappa)

    stage.exchange.run()
    assert set(stage.catalogue.voting) == trees(pattern)
    returned = 4 in trees(pattern)
    assert (stage.memory.reused, stage.memory.promoted) == (returned, 1)
    assert stage.port.glance([0, 0, 0]).warned == [False, not returned, False]
    assert same(stage.tree(1, Role.VOTING if returned else Role.CANDIDATE), candidate)


@pytest.mark.parametrize(
    ("kappa", "once", "returns"), [(0.6, 0.85, True), (0.6, 0.95, False), (0.08, 0.5, False)]
)
def test_unlike_in_the_paper_a_match_must_lead_clearly_and_do_as_well_as_it_did(kappa, once, returns):
    stage = Stage([2, 0, 3], 6, [State(5, {4}, accuracy=once)])
    stage.memory.search = Search([], probed=[5], match=5, candidates={1: 4})
    for member in range(3):
        stage.score(member, 0, 0)
    stage.score(1, 2, kappa)
    stage.exchange.run()
    assert stage.catalogue.voting == [2, 4 if returns else 0, 3]


def test_unlike_in_the_paper_a_state_that_was_never_good_is_not_tried():
    states = [State(10 + n, {3 + n}, accuracy=accuracy) for n, accuracy in enumerate([0.95, 0.72, 0.85])]
    pool = Stage([0, 1, 2], 13, states).pool
    assert Search.begin(pool, warning=set()).untried == [12, 11, 10]
    states[0].has_returned = True
    assert Search.begin(pool, warning=set()).untried == [12, 10]
