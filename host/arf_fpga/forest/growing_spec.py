"""The specification of a forest that was given none, from rows that may be only the first of many."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import to_number
from arf_fpga.data.memory import Columns, MemoryTable, unused_name
from arf_fpga.specifying.from_source import Roles, infer_from_source
from arf_hdl.spec import Categorical, Feature, Hardware, Learner, NumericFeature, Spec, ordered_float

_SMALL_COUNTS = np.arange(1, 2**ordered_float.MANTISSA_BITS)  # each has a code of its own


def growing_spec(columns: Columns, labels: NDArray[Any], learner: Learner, hardware: Hardware) -> Spec:
    """It may grow, since more classes and categories may come than these rows have."""
    cells = dict(columns)
    label = unused_name("label", cells)
    table = MemoryTable([*columns, (label, labels)])
    spec = infer_from_source(table, Roles(label=label, is_partial=True), learner, hardware)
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
