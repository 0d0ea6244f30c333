"""The core as the pool sees it: members and trees, in place of regions and rows."""

from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from arf_fpga.reuse.kappa import Score, scores_of
from arf_fpga.reuse.trees import Extent, Tree, extents_of
from arf_hdl.constants import SKILL_BITS
from arf_hdl.geometry import Geometry
from arf_hdl.state.layout import Fields, RowNumbers, StateLayout

# Clocks of the default core, besides one for each word. Results must not depend on the real ones.
_DRAINING = 80  # for the lanes to run empty and fill again
_TURNING = 35  # for the state port to begin a transfer
_REACHING_NODES = 100  # through the inference engine


class RowAccess(Protocol):
    """A backend that reads and writes single rows. A field that is left out is written as zero."""

    def read_rows(self, wanted: Mapping[str, RowNumbers]) -> dict[str, Fields]: ...

    def write_rows(self, changes: Mapping[str, tuple[RowNumbers, Fields]]) -> None: ...


class Role(IntEnum):
    VOTING = 0
    BACKGROUND = 1  # or, after a promotion, the tree that has retired
    CANDIDATE = 2


_SIDES = len(Role)  # places for a tree in each member

Place = tuple[int, Role]  # a member, and one of its trees


class Glance(NamedTuple):
    sides: list[int]  # of each member's voting tree
    warned: list[bool]
    skill: float  # the mean recent accuracy of the trees that voted at the last exchange


class Port:
    """`clocks` adds up what the transfers take. Each exchange begins with a `glance`."""

    def __init__(self, core: RowAccess, geometry: Geometry) -> None:
        self._core, self._geometry = core, geometry
        self.layout = StateLayout(geometry)
        self._members = np.arange(geometry.members)
        self._roles: Fields = {}
        self.clocks = 0
        self.row_words = {name: region.words for name, region in self.layout.regions.items()}  # as priced

    def words(self, extent: Mapping[str, int]) -> int:
        return sum(rows * self.row_words[region] for region, rows in extent.items())

    @property
    def glance_clocks(self) -> int:
        return _DRAINING + _TURNING + 2 * len(self._members)

    @property
    def sides(self) -> list[int]:
        return self._roles["side"].ravel().tolist()

    def glance(self, sides: Sequence[int]) -> Glance:
        voting = _SIDES * self._members + sides
        found = self._core.read_rows({"roles": self._members, "standing": voting})
        self.clocks += self.glance_clocks
        self._roles = found["roles"]
        skill = int(found["standing"]["skill"].sum()) / (len(sides) << SKILL_BITS)
        return Glance(self.sides, (self._roles["background"].ravel() > 0).tolist(), skill)

    def scores(self, places: Sequence[Place]) -> dict[Place, Score]:
        if not places:
            return {}
        agreement = self._read({"agreement": self._trees(places)})["agreement"]
        return dict(zip(places, scores_of(agreement), strict=True))

    def extents(self, places: Sequence[Place]) -> list[Extent]:
        return extents_of(self._read({"growth": self._trees(places)})["growth"])

    def fetch(self, places: Sequence[Place], extents: Sequence[Extent]) -> list[Tree]:
        trees = [Tree(extent, {}) for extent in extents]
        for region, fields in self._read(self._rows(places, extents)).items():
            words, row_words = self.layout.encode(region, fields), self.layout[region].words
            for tree in trees:
                if size := tree.extent.get(region, 0) * row_words:
                    tree.words[region], words = words[:size].copy(), words[size:]
        return trees

    def loading_clocks(self, tree: Tree) -> int:
        return self.words(tree.extent | {"slots": min(tree.leaves, self._geometry.slots)})

    def load(self, candidates: Mapping[int, Tree]) -> None:
        """Puts a tree in each member's place for a candidate, with free slots and no score.

        That place has been at rest since the last exchange, so no split is still to land on it.
        """
        if not candidates:
            return
        trees, slots = candidates.values(), self._geometry.slots
        extents = [{"agreement": 1, "slots": min(tree.leaves, slots)} | tree.extent for tree in trees]
        changes = {}
        for region, rows in self._rows([(member, Role.CANDIDATE) for member in candidates], extents).items():
            parts = [tree.words[region] for tree in trees if region in tree.words]
            changes[region] = rows, self.layout.decode(region, np.concatenate(parts)) if parts else {}
        self._write(changes)

    def set_roles(self, on_trial: Collection[int], returning: Sequence[int]) -> None:
        """Candidates of the members `on_trial` are scored from now on, and the `returning` ones vote."""
        roles, changes = self._roles, {}
        if returning:
            members = np.array(returning)
            candidates = self._trees([(member, Role.CANDIDATE) for member in returning])
            roles["side"][members, 0] = candidates % _SIDES
            roles["turned"][members] ^= 1
            roles["background"][members] = 0
            # As after a promotion: the warning ends, the change counts as one drift, the window empties.
            alarms = self._read({"alarms": members})["alarms"]
            drifts = (alarms["drifts"] + 1 - alarms["confirmed"]) % 2**32
            changes["alarms"] = members, {"warnings": alarms["warnings"], "drifts": drifts}
            changes["windows"] = members, {}
        scored = np.array([[member in on_trial] for member in range(len(self._members))], np.int64)
        if returning or (scored != roles["candidate"]).any():
            roles["candidate"] = scored
            self._write(changes | {"roles": (self._members, roles)})

    def _trees(self, places: Sequence[Place]) -> RowNumbers:
        members, roles = np.array(places, np.int64).T
        steps = np.where(self._roles["turned"][members, 0], -roles, roles)
        return _SIDES * members + (self._roles["side"][members, 0] + steps) % _SIDES

    def _rows(self, places: Sequence[Place], extents: Sequence[Extent]) -> dict[str, RowNumbers]:
        """By region, with the levels last: the state port pauses before and after them."""
        trees, parts = self._trees(places).tolist(), dict[str, list[RowNumbers]]()
        for tree, extent in zip(trees, extents, strict=True):
            for region, count in extent.items():
                first = tree * self.layout[region].rows // _SIDES
                parts.setdefault(region, []).append(first + np.arange(count))
        return {region: np.concatenate(rows) for region, rows in parts.items()}

    def _read(self, wanted: Mapping[str, RowNumbers]) -> dict[str, Fields]:
        self._count(wanted)
        return self._core.read_rows(wanted)

    def _write(self, changes: Mapping[str, tuple[RowNumbers, Fields]]) -> None:
        self._count({region: rows for region, (rows, _) in changes.items()})
        self._core.write_rows(changes)

    def _count(self, rows: Mapping[str, RowNumbers]) -> None:
        words = self.words({region: len(numbers) for region, numbers in rows.items()})
        self.clocks += _TURNING + _REACHING_NODES * ("level0" in rows) + words
