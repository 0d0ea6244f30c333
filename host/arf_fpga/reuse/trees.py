"""A tree away from the core: the rows of the state that it uses."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arf_hdl.state_layout import Fields, StateLayout


def used_rows(growth: Fields) -> dict[str, int]:
    """From one tree's row of `growth`: how many rows it has of each region. They are the first ones."""
    levels = [1, *(2 * growth["pairs"][0]).tolist()]
    counts = {"growth": 1, "standing": 1, "leaves": int(growth["splits"].item()) + 1}
    return counts | {f"level{number}": nodes for number, nodes in enumerate(levels) if nodes}


class Tree(NamedTuple):
    """Its statistics stay behind, so a tree returns with free slots."""

    leaves: int
    words: NDArray[np.uint32]  # its rows, in the order of `used_rows`

    @classmethod
    def of(cls, layout: StateLayout, rows: Mapping[str, Fields]) -> Self:
        counts = used_rows(rows["growth"])
        return cls(counts["leaves"], np.concatenate([layout.encode(name, rows[name]) for name in counts]))

    @classmethod
    def first_in(cls, layout: StateLayout, words: NDArray[np.uint32]) -> Self:
        """The tree with which stored words begin."""
        size = layout["growth"].words
        if len(words) < size:
            raise ValueError("a tree is missing")
        layout.check_rows("growth", words[:size])
        counts = used_rows(layout.decode("growth", words[:size]))
        if len(words) < (size := size_of(layout, counts)):
            raise ValueError("a tree is cut short")
        tree = cls(counts["leaves"], words[:size])
        for name, part in tree._parts(layout).items():
            layout.check_rows(name, part)
        return tree

    def rows(self, layout: StateLayout) -> dict[str, Fields]:
        return {name: layout.decode(name, part) for name, part in self._parts(layout).items()}

    def _parts(self, layout: StateLayout) -> dict[str, NDArray[np.uint32]]:
        counts = used_rows(layout.decode("growth", self.words[: layout["growth"].words]))
        ends = np.cumsum([count * layout[name].words for name, count in counts.items()])
        return dict(zip(counts, np.split(self.words, ends[:-1]), strict=True))


def size_of(layout: StateLayout, counts: Mapping[str, int]) -> int:
    """In words."""
    return sum(count * layout[name].words for name, count in counts.items())
