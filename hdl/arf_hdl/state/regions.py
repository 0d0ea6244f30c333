"""The regions of a forest's state, and the fields of their rows.

The gateware keeps each region in one memory, and the golden model in arrays of the same names.
"""

from dataclasses import dataclass
from functools import cached_property

from arf_hdl import constants as c
from arf_hdl.geometry import Geometry, index_bits

WORD_BITS = 32


@dataclass(frozen=True)
class Field:
    """A number, or a vector of numbers, and the values that each may take."""

    name: str
    values: range | tuple[range, ...]

    @property
    def is_vector(self) -> bool:
        return isinstance(self.values, tuple)

    @property
    def ranges(self) -> tuple[range, ...]:
        return self.values if isinstance(self.values, tuple) else (self.values,)

    @property
    def widths(self) -> list[int]:
        return [index_bits(values.stop) + (values.start < 0) for values in self.ranges]


@dataclass(frozen=True)
class Region:
    """`rows` rows for each of `members`, with the fields packed from bit 0 up."""

    name: str
    members: int
    rows: int
    fields: tuple[Field, ...]
    shared: bool = False  # by the whole forest, which then counts as one member

    @cached_property
    def widths(self) -> list[int]:
        return [width for field in self.fields for width in field.widths]

    @property
    def words(self) -> int:
        """Words in a row."""
        return -(-sum(self.widths) // WORD_BITS)

    @property
    def size(self) -> int:
        return self.members * self.rows * self.words

    def lane_rows(self, geometry: Geometry) -> int:
        """Rows in one memory of the gateware."""
        return self.rows * (1 if self.shared else geometry.lane_capacity)


def state_regions(g: Geometry) -> list[Region]:
    """In the order of an image, and of the state port's addresses."""

    def region(name: str, rows: int, **fields: range | tuple[range, ...]) -> Region:
        return Region(name, g.members, rows, tuple(Field(*field) for field in fields.items()))

    flag, byte = range(2), range(256)
    label, leaf, node = range(g.classes), range(g.leaves), range(max(g.level_nodes))
    feature, code = range(g.features), range(2**g.code_bits)
    blocks, errors = range(c.MAX_BLOCKS + 1), range(c.MAX_BLOCKS * c.BLOCK + 1)
    majority = (Field("leader", label), Field("lead", range(c.MAX_MAJORITY + 1)))
    trees, slots = g.sides, g.sides * g.slots

    # The background tree follows the voting tree's side, and then the candidate; or the reverse, if `turned`.
    third_side = {"turned": flag, "candidate": flag} if g.reuse else {}
    count = range(2**c.AGREEMENT_BITS)
    margins = (count,) * g.classes
    agreement = region("agreement", trees, hits=count, answers=margins, labels=margins)

    def level(number: int) -> Region:
        inner = number < g.depth
        return region(
            f"level{number}",
            trees * g.level_nodes[number],
            branch=flag if inner else range(1),
            feature=feature if inner else range(1),
            value=range(max(len(code), g.leaves)) if inner else leaf,  # a threshold, or a leaf's number
            pair=range(g.level_nodes[number + 1] // 2 if inner else 1),
        )

    return [
        # Broadcast
        Region("clock", 1, 1, (Field("now", range(2**c.CLOCK_BITS)),), shared=True),
        *(
            Region(f"majorities{n}", 1, 2 ** g.input_bits[summarised], majority, shared=True)
            for n, summarised in enumerate(g.summarised)
        ),
        # Forest management
        region("roles", 1, side=range(g.sides), background=range(min(g.sides, 2)), **third_side),
        region("verdicts", 1, action=range(len(c.Action)), forget=flag),
        region(
            "schedule",
            trees,
            pending=flag,
            raised=range(c.BLOCK),
            cancelled=flag if g.sides == 1 else range(1),
        ),
        region(
            "splits",
            trees,
            level=range(g.depth),
            index=node,
            pair=range(len(node) // 2),
            feature=feature,
            threshold=code,
            left_leaf=leaf,
            right_leaf=leaf,
            left_label=label,
            right_label=label,
        ),
        # Inference engine
        *map(level, range(g.depth + 1)),
        # Leaf update
        region(
            "leaves",
            trees * g.leaves,
            probabilities=(byte,) * g.classes,
            last=label,
            seen=range(2**c.SLOWEST_RATE),
        ),
        region(
            "standing", trees, trust=range(-c.RECENCY_LIMIT, c.RECENCY_LIMIT), skill=range(2**c.SKILL_BITS)
        ),
        *([agreement] if g.reuse else []),
        # Training engine
        region("generators", trees, word=range(2**32)),
        region("growth", trees, splits=leaf, pairs=tuple(range(n // 2 + 1) for n in g.level_nodes[1:])),
        # One more than the place of the group's last split feature; 0 for none.
        region("draws", 1, winners=tuple(range(size + 1 if size > 1 else 1) for size in g.group_sizes)),
        region("trials", trees, countdown=range(g.delay + 1), slot=range(g.slots)),
        region(
            "slots",
            slots,
            taken=range(g.group_tests + 1),  # thresholds so far; 0 marks a free slot
            owner=range(g.leaves // g.slots),
            stamp=range(2**c.CLOCK_BITS),
            weight=range(c.MAX_SLOT_WEIGHT + 1),
            due=flag,
            leader=label,
            lead=range(c.MAX_LEAD + c.MAX_WEIGHT),
            present=(flag,) * g.classes,
            choices=tuple(map(range, g.group_sizes)),
        ),
        *(
            region(f"thresholds{n}", slots, thresholds=tuple(range(2**bits) for bits in g.group_bits))
            for n in range(g.group_tests)
        ),
        region("statistics", slots * g.classes, counters=(byte,) * (g.tests + 1)),  # the total comes last
        # ADWIN
        region(
            "windows",
            1,
            block_errors=range(c.BLOCK + 1),
            primed=flag,
            emptying=flag,
            carrying=flag,
            carry=range(c.BLOCK * 2**c.WINDOW_ROWS + 1),
            blocks=blocks,
            errors=errors,
            recent_blocks=blocks,
            recent_errors=errors,
        ),
        region(
            "rings",
            c.WINDOW_ROWS,
            head=range(c.ROW_BUCKETS),
            filled=range(c.ROW_BUCKETS + 1),
            buckets=(range(c.BLOCK * 2 ** (c.WINDOW_ROWS - 1) + 1),) * c.ROW_BUCKETS,
        ),
        region(
            "alarms",
            1,
            warnings=range(2**32),
            drifts=range(2**32),
            rose=flag,
            drifted=flag,
            fell=flag,
            warned=flag,
            confirmed=flag,
            calm=range(c.CALM_BLOCKS),
            duel=range(-c.DUEL_LIMIT, c.DUEL_LIMIT) if g.sides > 1 else range(1),
        ),
    ]
