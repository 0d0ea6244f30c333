"""The core as the pool sees it: members and trees, in place of regions and rows."""

from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from arf_fpga.reuse.kappa import kappas
from arf_fpga.reuse.trees import Tree, used_rows
from arf_hdl.constants import SKILL_BITS
from arf_hdl.geometry import Geometry
from arf_hdl.state_layout import Fields, RowNumbers, StateLayout

# Clocks of the default core, besides one for each word. Results must not depend on the real ones.
DRAINING = 80  # for the lanes to run empty and fill again
_TURNING = 35  # for the state port to begin a transfer
_REACHING_NODES = 100  # through the inference engine


class Rows(Protocol):
    """A backend that reads and writes single rows. A field that is left out is written as zero."""

    def read_rows(self, wanted: Mapping[str, RowNumbers]) -> dict[str, Fields]: ...

    def write_rows(self, changes: Mapping[str, tuple[RowNumbers, Fields]]) -> None: ...


class Role(IntEnum):
    VOTING = 0
    BACKGROUND = 1  # or, after a promotion, the tree that has retired
    CANDIDATE = 2


Place = tuple[int, Role]  # a member, and one of its trees


class Glance(NamedTuple):
    sides: list[int]  # of each member's voting tree
    warned: list[bool]
    skill: float  # the mean recent accuracy of the trees that voted at the last exchange


class Port:
    """`clocks` adds up what the transfers take. Each exchange begins with a `glance`."""

    def __init__(self, core: Rows, geometry: Geometry) -> None:
        self._core, self._geometry = core, geometry
        self.layout = StateLayout(geometry)
        self._members = np.arange(geometry.members)
        self._roles: Fields = {}
        self.clocks = 0

    @property
    def glance_clocks(self) -> int:
        return DRAINING + _TURNING + 2 * len(self._members)

    @property
    def sides(self) -> list[int]:
        return self._roles["side"].ravel().tolist()

    def glance(self, sides: Sequence[int]) -> Glance:
        found = self._core.read_rows({"roles": self._members, "standing": 3 * self._members + sides})
        self.clocks += self.glance_clocks
        self._roles = found["roles"]
        skill = int(found["standing"]["skill"].sum()) / (len(sides) << SKILL_BITS)
        return Glance(self.sides, (self._roles["background"].ravel() > 0).tolist(), skill)

    def kappas(self, places: Sequence[Place]) -> dict[Place, float]:
        if not places:
            return {}
        agreement = self._read({"agreement": self._trees(places)})["agreement"]
        return dict(zip(places, kappas(agreement), strict=True))

    def extents(self, places: Sequence[Place]) -> list[dict[str, int]]:
        """The `used_rows` of each tree."""
        growth = self._read({"growth": self._trees(places)})["growth"]
        return [
            used_rows({name: values[n : n + 1] for name, values in growth.items()})
            for n in range(len(places))
        ]

    def fetch(self, places: Sequence[Place], extents: Sequence[dict[str, int]]) -> list[Tree]:
        found = self._read(self._rows(places, extents))
        trees: list[dict[str, Fields]] = [{} for _ in places]
        for region, fields in found.items():
            ends = np.cumsum([extent.get(region, 0) for extent in extents]).tolist()
            for tree, start, end in zip(trees, [0, *ends], ends, strict=False):
                tree[region] = {name: values[start:end] for name, values in fields.items()}
        return [Tree.of(self.layout, tree) for tree in trees]

    def loading_clocks(self, tree: Tree) -> int:
        return len(tree.words) + min(tree.leaves, self._geometry.slots) * self.layout["slots"].words

    def load(self, candidates: Mapping[int, Tree]) -> None:
        """Puts a tree in each member's place for a candidate, with free slots and no score.

        That place has been at rest since the last exchange, so no split is still to land on it.
        """
        if not candidates:
            return
        trees = [tree.rows(self.layout) for tree in candidates.values()]
        extents = [used_rows(tree["growth"]) for tree in trees]
        blank = [{"agreement": 1, "slots": min(extent["leaves"], self._geometry.slots)} for extent in extents]
        places = [(member, Role.CANDIDATE) for member in candidates]
        rows = self._rows(places, [a | b for a, b in zip(blank, extents, strict=True)])
        self._write({region: (numbers, _joined(trees, region)) for region, numbers in rows.items()})

    def set_roles(self, on_trial: Collection[int], returning: Sequence[int]) -> None:
        """Candidates of the members `on_trial` are scored from now on, and the `returning` ones vote."""
        roles, changes, members = self._roles, {}, np.array(returning, np.int64)
        if returning:
            roles["side"][members, 0] = self._trees([(member, Role.CANDIDATE) for member in returning]) % 3
            roles["turned"][members] ^= 1
            roles["background"][members] = 0
            # As after a promotion: the warning ends, the change counts as one drift, the window empties.
            alarms = self._read({"alarms": members})["alarms"]
            counts = {"warnings": alarms["warnings"], "drifts": (alarms["drifts"] + 1 - alarms["confirmed"])}
            changes = {
                "alarms": (members, counts | {"drifts": counts["drifts"] % 2**32}),
                "windows": (members, {}),
            }
        trial = np.isin(self._members, list(on_trial))[:, None].astype(np.int64)
        if returning or (trial != roles["candidate"]).any():
            roles["candidate"] = trial
            self._write(changes | {"roles": (self._members, roles)})

    def _trees(self, places: Sequence[Place]) -> RowNumbers:
        members, roles = np.array(places, np.int64).T
        steps = np.where(self._roles["turned"][members, 0], -roles, roles)
        return 3 * members + (self._roles["side"][members, 0] + steps) % 3

    def _rows(self, places: Sequence[Place], extents: Sequence[dict[str, int]]) -> dict[str, RowNumbers]:
        """By region, with the levels last: the state port pauses before and after them."""
        trees, parts = self._trees(places).tolist(), dict[str, list[RowNumbers]]()
        for tree, extent in zip(trees, extents, strict=True):
            for region, count in extent.items():
                parts.setdefault(region, []).append(tree * self.layout[region].rows // 3 + np.arange(count))
        return {region: np.concatenate(rows) for region, rows in parts.items()}

    def _read(self, wanted: Mapping[str, RowNumbers]) -> dict[str, Fields]:
        self._count(wanted)
        return self._core.read_rows(wanted)

    def _write(self, changes: Mapping[str, tuple[RowNumbers, Fields]]) -> None:
        self._count({region: rows for region, (rows, _) in changes.items()})
        self._core.write_rows(changes)

    def _count(self, rows: Mapping[str, RowNumbers]) -> None:
        words = sum(len(numbers) * self.layout[region].words for region, numbers in rows.items())
        self.clocks += _TURNING + _REACHING_NODES * ("level0" in rows) + words


def _joined(trees: Sequence[Mapping[str, Fields]], region: str) -> Fields:
    parts = [tree[region] for tree in trees if region in tree]
    return {name: np.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}
