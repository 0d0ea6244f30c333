"""The forest's whole state as tables of 32-bit words. All zeros is a fresh forest.

Nothing here depends on the `[hardware]` settings, so a state moves between any cores of one learner.
"""

import numpy as np
from numpy.typing import NDArray

from arf_hdl.bitfields import pack_fields, unpack_fields
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry, index_bits
from arf_hdl.state.consistency import inconsistency, weights_add_up
from arf_hdl.state.counters import COUNTER_BITS, Activity
from arf_hdl.state.regions import WORD_BITS, Field, Region, state_regions

MAX_STATE_BYTES = 2**30

Fields = dict[str, NDArray[np.int64]]  # of some rows of a region, each as `[row, element]`
RowNumbers = NDArray[np.int64]  # counted through all members, as in an image


class StateLayout:
    """The regions in order. An *image* is all their words: by region, member, row and word."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self.regions = {region.name: region for region in state_regions(geometry)}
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
            values, columns = columns[:, : len(field.ranges)], columns[:, len(field.ranges) :]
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
        if fault := inconsistency(self._geometry, name, fields):
            raise ArfError(f"the state is damaged: {name} {fault}")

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
