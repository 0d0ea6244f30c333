"""A specification for a forest that was given none: from a table, or from the first rows of a stream."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import clean, to_number
from arf_fpga.data.memory import MemoryTable, as_column
from arf_fpga.forest.scikit_tables import Columns
from arf_fpga.forest.single_row import PLAIN_NUMBERS
from arf_fpga.specifying import infer
from arf_hdl.spec import Categorical, Feature, Hardware, Learner, NumericFeature, Spec, ordered_float

SETTLING_ROWS = 1000
_MILESTONES = (1, 30, SETTLING_ROWS)
_SMALL_COUNTS = np.arange(1, 2**ordered_float.MANTISSA_BITS)  # each has a code of its own


class FirstRow(NamedTuple):
    cells: dict[str, Any]
    label: Any
    recency: int  # the bit that it was learnt with


@dataclass
class FirstRows:
    """The labelled rows so far, while they are too few to settle the specification.

    It is inferred afresh at each milestone, and then a fresh forest learns them all again. Until the last,
    that is done `quietly`: what a few rows suggest, or lack, is not worth telling.
    """

    rows: list[FirstRow] = field(default_factory=list)
    classes: list[Any] = field(default_factory=list)  # that were declared
    are_dicts: bool = False

    def reach_milestone_with(self, more: int) -> bool:
        return bisect(_MILESTONES, len(self.rows) + more) > bisect(_MILESTONES, len(self.rows))

    def names(self) -> list[str]:
        """As they first came."""
        return list(dict.fromkeys(chain.from_iterable(row.cells for row in self.rows)))

    def features(self) -> list[str]:
        """The order of a dict's keys must not shape the forest. Shorter names come first, as 2 before 10."""
        return sorted(self.names(), key=lambda name: (len(name), name)) if self.are_dicts else self.names()

    def table(self, features: Sequence[str]) -> tuple[Columns, NDArray[Any]]:
        rows = [row.cells for row in self.rows]
        columns = [(name, _column([row.get(name, nan) for row in rows])) for name in features]
        return columns, as_column([row.label for row in self.rows], "y")


def _column(cells: list[Any]) -> NDArray[Any]:
    """Of numbers where it can be, since a column of objects is read cell by cell."""
    return np.array(cells) if PLAIN_NUMBERS.issuperset(map(type, cells)) else np.fromiter(cells, object)


def rows_of(columns: Columns, labels: NDArray[Any]) -> list[FirstRow]:
    """Those that have a label."""
    names, rows = [name for name, _ in columns], zip(*(cells.tolist() for _, cells in columns), strict=True)
    return [
        FirstRow(dict(zip(names, row, strict=True)), label, 0)
        for row, label in zip(rows, labels.tolist(), strict=True)
        if clean(label) is not None
    ]


def spec_of(columns: Columns, labels: NDArray[Any], learner: Learner, hardware: Hardware) -> Spec:
    """It may grow, since more classes and categories may come than these rows have."""
    label, cells = "label", dict(columns)
    while label in cells:
        label += "_"
    table = MemoryTable([*columns, (label, labels)])
    spec = infer.infer_from_source(table, infer.Roles(label=label, is_partial=True), learner, hardware)
    # Only where all features are flags does that pay, with more of them for each leaf to compare.
    are_flags = all(isinstance(f, Categorical) and f.bits == 1 for f in spec.features)
    if not are_flags:
        features = map(_as_number, spec.features)
        spec = spec.with_fields(features=tuple(_as_count(f, cells[f.name]) for f in features))
    return spec.with_fields(grow=True)


def _as_count(feature: Feature, cells: NDArray[Any]) -> Feature:
    """river leaves zeros out of its rows. Missing is coded beside the center, so that is put at zero."""
    if not isinstance(feature, NumericFeature) or cells.dtype.kind != "f":
        return feature
    present = cells[~np.isnan(cells)]
    is_sparse = 0 < 2 * len(present) < len(cells) and np.isin(present, _SMALL_COUNTS).all()
    return NumericFeature(name=feature.name) if is_sparse else feature


def _as_number(feature: Feature) -> Feature:
    """A column that has had two numbers so far may well be a count or a rate."""
    if not isinstance(feature, Categorical) or len(feature.declared) != 2:
        return feature
    low, high = map(to_number, feature.declared)
    if low is None or high is None or not np.isfinite(high - low) or high <= low:
        return feature
    return NumericFeature(name=feature.name, center=low, scale=high - low)
