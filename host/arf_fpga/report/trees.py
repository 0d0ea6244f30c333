"""The voting trees, read from a forest's state."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arf_fpga.report.decoding import Question, feature_name, question
from arf_hdl.geometry import Geometry
from arf_hdl.spec import Spec
from arf_hdl.state.layout import Fields, StateLayout


class Leaf(NamedTuple):
    label: int | None  # the likeliest class, once it has learnt any
    share: float
    leaves: int = 1


class Branch(NamedTuple):
    question: Question
    yes: "Branch | Leaf"
    no: "Branch | Leaf"
    leaves: int


class Use(NamedTuple):
    name: str
    tests: int
    trees: int
    roots: int


class _VotingSides:
    """The rows of a state that belong to its voting trees. Only those that are asked for are decoded."""

    def __init__(self, geometry: Geometry, state: NDArray[np.uint32]) -> None:
        self.geometry, self._layout = geometry, StateLayout(geometry)
        self._words = self._layout.split(state[: self._layout.size])
        self._sides = self._layout.decode("roles", self._words["roles"])["side"][:, 0]

    def read(self, name: str, members: ArrayLike, rows: ArrayLike) -> Fields:
        region = self._layout[name]
        words = self._words[name].reshape(region.members, self.geometry.sides, -1, region.words)
        members = np.asarray(members)
        return self._layout.decode(name, words[members, self._sides[members], np.asarray(rows)])


@dataclass
class Tree:
    """The voting tree of one member."""

    _state: _VotingSides
    _member: int
    skill: int  # its recent accuracy
    depth: int = 0
    tested: list[int] = field(default_factory=list)  # the feature of each branch, from the root down

    @property
    def leaves(self) -> int:
        return len(self.tested) + 1

    def root(self) -> Branch | Leaf:
        geometry, read = self._state.geometry, self._state.read
        probabilities = read("leaves", self._member, np.arange(geometry.leaves))["probabilities"]
        levels = [
            read(f"level{number}", self._member, np.arange(geometry.level_nodes[number]))
            for number in range(self.depth + 1)
        ]

        def node(number: int, index: int) -> Branch | Leaf:
            fields = {name: int(values[index, 0]) for name, values in levels[number].items()}
            if not fields["branch"]:
                return _leaf(probabilities[fields["value"]])
            yes, no = (node(number + 1, 2 * fields["pair"] + child) for child in range(2))
            asked = question(geometry, fields["feature"], fields["value"])
            return Branch(asked, yes, no, yes.leaves + no.leaves)

        return node(0, 0)


def _leaf(weights: NDArray[np.int64]) -> Leaf:
    return Leaf(int(weights.argmax()), weights.max() / weights.sum()) if weights.any() else Leaf(None, 0)


def voting_trees(spec: Spec, state: NDArray[np.uint32]) -> list[Tree]:
    """Nodes keep stale contents, so all trees are walked from their roots, a level at a time."""
    sides = _VotingSides(Geometry(spec), state)
    members = np.arange(sides.geometry.members)
    skills = sides.read("standing", members, 0)["skill"][:, 0].tolist()
    trees = [Tree(sides, member, skill) for member, skill in enumerate(skills)]
    nodes = np.zeros_like(members)
    for number in range(len(sides.geometry.level_nodes)):
        level = {name: values[:, 0] for name, values in sides.read(f"level{number}", members, nodes).items()}
        if not (branches := level["branch"] == 1).any():
            break
        for member, feature in zip(
            members[branches].tolist(), level["feature"][branches].tolist(), strict=True
        ):
            trees[member].tested.append(feature)
            trees[member].depth = number + 1
        parents, pairs = np.unique([members[branches], level["pair"][branches]], axis=1)
        members, nodes = parents.repeat(2), (2 * pairs[:, None] + [0, 1]).ravel()
    return trees


def feature_uses(geometry: Geometry, trees: list[Tree]) -> list[Use]:
    """Of the features that any tree tests, the most tested first."""
    tests = Counter(number for tree in trees for number in tree.tested)
    users = Counter(number for tree in trees for number in set(tree.tested))
    roots = Counter(number for tree in trees for number in tree.tested[:1])
    return [
        Use(feature_name(geometry, number), count, users[number], roots[number])
        for number, count in tests.most_common()
    ]
