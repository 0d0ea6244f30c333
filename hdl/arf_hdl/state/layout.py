"""The forest's whole state as tables of 32-bit words. All zeros is a fresh forest.

The gateware keeps each region in one memory, the golden model in arrays of the same names, and the
state port reads and writes it. Nothing here depends on the `[hardware]` settings.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arf_hdl import constants as c
from arf_hdl.bitfields import pack_fields, unpack_fields
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry, index_bits
from arf_hdl.state.counters import COUNTER_BITS, Activity
from arf_hdl.state.sense import nonsense_in_rows, weights_add_up

WORD_BITS = 32
MAX_STATE_BYTES = 2**30

Fields = dict[str, NDArray[np.int64]]  # of some rows of a region, each as `[row, element]`
RowNumbers = NDArray[np.int64]  # counted through all members, as in an image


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


class StateLayout:
    """The regions in order. An *image* is all their words: by region, member, row and word."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self.regions = {region.name: region for region in _regions(geometry)}
        self.size = sum(region.size for region in self.regions.values())
        if (size := self.size * WORD_BITS // 8) > MAX_STATE_BYTES:
            raise ArfError(
                f"this forest's state would take {size / 2**30:.1f} GiB, and the limit is 1; "
                "lower learner.trees, learner.leaves, learner.slots or learner.level_nodes"
            )
        self.address_widths = {
            "word": index_bits(max(region.words for region in self.regions.values())),
            "row": index_bits(max(region.rows for region in self.regions.values())),
            "member": index_bits(geometry.members),
            "region": index_bits(len(self.regions) + 1),
        }
        # The core's cycle counters answer at the next address. They are no part of an image.
        self.counters = Region("counters", 1, len(Activity), (Field("count", range(2**COUNTER_BITS)),), True)
        self.addressable = {**self.regions, self.counters.name: self.counters}

    def __getitem__(self, name: str) -> Region:
        return self.addressable[name]

    def number(self, name: str) -> int:
        return list(self.addressable).index(name)

    def addresses(self, name: str, rows: RowNumbers | None = None) -> NDArray[np.int64]:
        """The word, row, member and region of each word of some rows, or of all in image order."""
        region = self[name]
        rows = np.arange(region.members * region.rows) if rows is None else rows
        member, row = np.divmod(rows.repeat(region.words), region.rows)
        word = np.tile(np.arange(region.words), len(rows))
        return np.column_stack([word, row, member, np.full(len(word), self.number(name))])

    def split(self, image: NDArray[np.uint32]) -> dict[str, NDArray[np.uint32]]:
        ends = np.cumsum([region.size for region in self.regions.values()])
        return dict(zip(self.regions, np.split(image, ends[:-1]), strict=True))

    def decode(self, name: str, words: NDArray[np.uint32]) -> Fields:
        """The fields of whole rows, from their words."""
        region = self[name]
        rows = words.reshape(-1 if region.words else region.members * region.rows, region.words)
        columns = unpack_fields(rows.view(np.uint8), region.widths).astype(np.int64)
        fields = {}
        for field in region.fields:
            values, columns = np.hsplit(columns, [len(field.ranges)])
            if field.ranges[0].start < 0:
                sign = 1 << field.widths[0] - 1
                values = (values ^ sign) - sign
            fields[field.name] = values
        return fields

    def encode(self, name: str, fields: Fields, rows: int | None = None) -> NDArray[np.uint32]:
        """The words of whole rows. Fields, and a vector's last elements, are zero if they are left out."""
        region, columns = self[name], list[NDArray[np.int64]]()
        zeros = np.zeros(len(next(iter(fields.values()))) if rows is None else rows, np.int64)
        for field in region.fields:
            given = list(fields[field.name].T) if field.name in fields else []
            columns += given + [zeros] * (len(field.ranges) - len(given))
        return pack_fields(columns, region.widths, 4 * region.words).ravel().view(np.uint32)

    def check(self, image: NDArray[np.uint32]) -> None:
        """Refuses an image of another size, or with a field that cannot be right."""
        if image.shape != (self.size,) or image.dtype != np.uint32:
            raise ArfError(
                f"this forest's state is {self.size} uint32 words, not {image.size} of {image.dtype}"
            )
        regions = self.split(image)
        for name, words in regions.items():
            self.check_rows(name, words)
        if not weights_add_up(*(self.decode(name, regions[name]) for name in ("slots", "statistics"))):
            raise ArfError("the state is damaged: a slot's weight is not that of its counters")

    def check_rows(self, name: str, words: NDArray[np.uint32]) -> None:
        fields = self.decode(name, words)
        for field in self[name].fields:
            if (fields[field.name] >= [values.stop for values in field.ranges]).any():
                raise ArfError(f"the state is damaged: {name}.{field.name} is out of range")
        if nonsense := nonsense_in_rows(self._geometry, name, fields):
            raise ArfError(f"the state is damaged: {name} {nonsense}")

    def first_difference(self, image: NDArray[np.uint32], expected: NDArray[np.uint32]) -> str | None:
        for (name, words), wanted in zip(
            self.split(image).items(), self.split(expected).values(), strict=True
        ):
            if (differing := np.flatnonzero(words != wanted)).size:
                at = differing[0]
                word, row, member, _ = self.addresses(name)[at]
                return (
                    f"state region {name}, member {member}, row {row}, word {word} "
                    f"is {words[at]:#010x}; the model has {wanted[at]:#010x}"
                )
        return None


def _regions(g: Geometry) -> list[Region]:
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
