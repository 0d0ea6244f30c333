"""The cells of one column, and what a single cell means."""

from collections.abc import Iterable
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ALWAYS_MISSING = ("", "?")
# Missing among numbers. Among words they can be real: NA is a continent, and `-` a class.
_MISSING_MARKS = {*ALWAYS_MISSING, "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-", "."}


class Distinct(NamedTuple):
    """Cells as indexes into their values, so that each value is interpreted once. None is missing."""

    indexes: NDArray[np.intp]
    values: list[Any]


# An array holds cells that are all numbers, with NaN for missing.
Cells = NDArray[np.float64] | Distinct


def distinct(cells: Iterable[Any]) -> Distinct:
    positions: dict[Any, int] = {}
    indexes = np.array([positions.setdefault(cell, len(positions)) for cell in cells], np.intp)
    return Distinct(indexes, list(positions))


def cleaned(cells: Iterable[Any]) -> Distinct:
    indexes, values = distinct(cells)
    return Distinct(indexes, [clean(value) for value in values])


def as_distinct(cells: Cells) -> Distinct:
    if isinstance(cells, Distinct):
        return cells
    values = np.unique(cells)
    return Distinct(np.searchsorted(values, cells), [clean(value) for value in values.tolist()])


def clean(cell: Any) -> Any:
    """Text without stray spaces, and None for whatever is certainly missing."""
    if isinstance(cell, str):
        cell = cell.strip()
        return None if cell in ALWAYS_MISSING else cell
    if isinstance(cell, float | np.floating):
        return None if cell != cell else cell
    return None if type(cell).__name__ in ("NAType", "NaTType") else cell  # pandas' own marks


def to_number(value: Any) -> float | None:
    """The value as a number, NaN if it marks a missing one, or None if it is a word."""
    if value is None:
        return nan
    if isinstance(value, str):
        if value.lower() in _MISSING_MARKS:
            return nan
        if "_" in value:  # float() would read the category 1_2 as twelve
            return None
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


def to_text(value: Any) -> str:
    """The value as a specification spells it."""
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)
