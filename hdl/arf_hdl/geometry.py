"""Every size that follows from a specification."""

from arf_hdl.constants import MANY_VALUES, split_bounds
from arf_hdl.spec import BinaryFeature, NominalFeature, Spec


def index_bits(count: int) -> int:
    """The width of an index into `count` things."""
    return (count - 1).bit_length()


def _is_two_valued(feature: object) -> bool:
    """By the declared values, so that spare codes change no prediction. Missing is a nominal's second."""
    return isinstance(feature, BinaryFeature) or (
        isinstance(feature, NominalFeature) and len(feature.values) == 1
    )


class Geometry:
    """The sizes that the golden model and the gateware both take from a specification.

    A *member* of the forest is a voting tree, its background tree if there are any, and their drift
    detector. With reuse it also has a candidate. Its *trees* are numbered from `sides * n`, and swap roles.
    The trees' *features* are the inputs, and then the majority label of each *summarised* input.
    They are dealt into *groups*, and a leaf draws one candidate from each.
    """

    def __init__(self, spec: Spec) -> None:
        learner = spec.learner
        self.spec = spec
        self.classes = spec.label.count
        self.delay = learner.delay

        self.members = learner.trees
        self.reuse = learner.reuse
        self.sides = 1 + learner.background + learner.reuse

        self.depth = learner.depth
        self.level_nodes = [
            min(2**level, learner.level_nodes, learner.leaves) for level in range(self.depth + 1)
        ]
        self.leaves = min(learner.leaves, 2 ** index_bits((sum(self.level_nodes) + 1) // 2))
        self.slots = min(learner.slots, self.leaves)

        self.input_bits = [feature.bits for feature in spec.features]
        self.sign_bits = [feature.signed << feature.bits - 1 for feature in spec.features]
        self.summarised = [
            number
            for number, feature in enumerate(spec.features)
            if isinstance(feature, NominalFeature) and len(feature.values) > MANY_VALUES
        ]
        self.feature_bits = self.input_bits + [self.classes.bit_length()] * len(self.summarised)
        self.ordered = [feature.ordered for feature in spec.features] + [False] * len(self.summarised)
        self.features = len(self.feature_bits)
        self.code_bits = max(self.feature_bits)
        # A second test of a binary feature would only repeat the first.
        two_valued = all(map(_is_two_valued, spec.features))
        self.group_tests = 1 if two_valued else 2
        self.groups = min(self.features, learner.tests // self.group_tests)
        self.tests = self.groups * self.group_tests
        self.group_features = [range(group, self.features, self.groups) for group in range(self.groups)]
        self.group_sizes = [len(group) for group in self.group_features]
        self.group_bits = [max(self.feature_bits[f] for f in group) for group in self.group_features]
        # The spare bits keep a draw nearly uniform when a group's size is no power of two.
        self.draw_bits = index_bits(max(self.group_sizes)) + 3
        self.split_bounds = split_bounds(learner.split_delta, self.features // self.groups)

        self.lanes = lanes = spec.hardware.lanes
        self.lane_members = [len(range(lane, self.members, lanes)) for lane in range(lanes)]
        self.first_members = [sum(self.lane_members[:lane]) for lane in range(lanes)]
        self.lane_capacity = max(self.lane_members)
        self.lane_trees = self.lane_capacity * self.sides
