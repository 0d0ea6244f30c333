"""A tree away from the core: the rows of the state that it uses."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arf_hdl.state.layout import Fields, StateLayout

Extent = dict[str, int]  # how many rows a tree has of each region; they are the first ones


def extents_of(growth: Fields) -> list[Extent]:
    """For each row of the region `growth`."""
    extents = []
    for (splits,), pairs in zip(growth["splits"].tolist(), growth["pairs"].tolist(), strict=True):
        levels = {f"level{number}": 2 * count for number, count in enumerate(pairs, 1) if count}
        extents.append({"growth": 1, "standing": 1, "leaves": splits + 1, "level0": 1} | levels)
    return extents


class Tree(NamedTuple):
    """Its statistics stay behind, so a tree returns with free slots."""

    extent: Extent
    words: dict[str, NDArray[np.uint32]]  # by region

    @property
    def leaves(self) -> int:
        return self.extent["leaves"]

    @property
    def size(self) -> int:
        return sum(map(len, self.words.values()))

    @classmethod
    def first_in(cls, layout: StateLayout, words: NDArray[np.uint32]) -> Self:
        """The tree with which stored words begin."""

        def take(region: str, start: int, rows: int) -> NDArray[np.uint32]:
            if len(words) < (stop := start + rows * layout[region].words):
                raise ValueError("a tree is cut short")
            layout.check_rows(region, words[start:stop])
            return words[start:stop]

        (extent,) = extents_of(layout.decode("growth", take("growth", 0, 1)))
        tree = cls(extent, {})
        for region, rows in extent.items():
            tree.words[region] = take(region, tree.size, rows)
        return tree

    def moved(self, old: StateLayout, new: StateLayout) -> Self:
        """To a layout with more classes or wider codes."""
        words = {region: new.encode(region, old.decode(region, part)) for region, part in self.words.items()}
        return self._replace(words=words)
