"""The voting trees, read from a forest's state."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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


class Tree:
    """The voting tree of one member, whose words of each region are `regions`."""

    def __init__(
        self, geometry: Geometry, layout: StateLayout, regions: dict[str, NDArray[np.uint32]]
    ) -> None:
        self._geometry, self._layout, self._regions = geometry, layout, regions
        self._side = int(layout.decode("roles", regions["roles"])["side"][0, 0])
        self.skill = int(self._fields("standing", 1)["skill"].item())  # its recent accuracy
        # Nodes keep stale contents, so only those that the root leads to count.
        self._levels: list[Fields] = []
        self.tested: list[int] = []  # the feature of each branch, from the root down
        reached = np.zeros(1, np.int64)
        while len(reached):
            number = len(self._levels)
            fields = self._fields(f"level{number}", geometry.level_nodes[number])
            self._levels.append(level := {name: values[:, 0] for name, values in fields.items()})
            branches = reached[level["branch"][reached] == 1]
            self.tested += level["feature"][branches].tolist()
            reached = np.unique(2 * level["pair"][branches, None] + [0, 1])

    @property
    def leaves(self) -> int:
        return len(self.tested) + 1

    @property
    def depth(self) -> int:
        return len(self._levels) - 1

    def root(self) -> Branch | Leaf:
        probabilities = self._fields("leaves", self._geometry.leaves)["probabilities"]

        def node(number: int, index: int) -> Branch | Leaf:
            level = self._levels[number]
            value = int(level["value"][index])
            if not level["branch"][index]:
                weights = probabilities[value]
                return (
                    Leaf(int(weights.argmax()), weights.max() / weights.sum())
                    if weights.any()
                    else Leaf(None, 0)
                )
            yes, no = (node(number + 1, 2 * level["pair"][index] + child) for child in range(2))
            asked = question(self._geometry, int(level["feature"][index]), value)
            return Branch(asked, yes, no, yes.leaves + no.leaves)

        return node(0, 0)

    def _fields(self, region: str, rows: int) -> Fields:
        """Of a region that has `rows` rows for each of the member's trees."""
        mine = slice(self._side * rows, (self._side + 1) * rows)
        fields = self._layout.decode(region, self._regions[region])
        return {name: values[mine] for name, values in fields.items()}


def voting_trees(spec: Spec, state: NDArray[np.uint32]) -> list[Tree]:
    geometry = Geometry(spec)
    layout = StateLayout(geometry)
    # A member at a time, since decoded fields take many times the room of their words.
    regions = {
        name: words.reshape(geometry.members, -1)
        for name, words in layout.split(state[: layout.size]).items()
        if not layout[name].shared
    }
    return [
        Tree(geometry, layout, {name: words[member] for name, words in regions.items()})
        for member in range(geometry.members)
    ]


def feature_uses(geometry: Geometry, trees: list[Tree]) -> list[Use]:
    """Of the features that any tree tests, the most tested first."""
    tests = Counter(number for tree in trees for number in tree.tested)
    users = Counter(number for tree in trees for number in set(tree.tested))
    roots = Counter(number for tree in trees for number in tree.tested[:1])
    return [
        Use(feature_name(geometry, number), count, users[number], roots[number])
        for number, count in tests.most_common()
    ]
