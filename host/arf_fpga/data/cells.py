"""The cells of one column, and what a single cell means."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ALWAYS_MISSING = ("", "?")
# Missing among numbers. Among words they can be real: NA is a continent, and `-` a class.
MISSING_MARKS = {*ALWAYS_MISSING, "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-", "."}
_TRUTHS = {"false": False, "true": True}


class Distinct(NamedTuple):
    """Cells as indexes into their values, so that each value is interpreted once. None is missing."""

    indexes: NDArray[np.intp]
    values: list[Any]


# An array holds cells that are all numbers, with NaN for missing.
Cells = NDArray[np.float64] | Distinct


def distinct(cells: Iterable[Any]) -> Distinct:
    positions: dict[Any, int] = defaultdict(count().__next__)
    indexes = np.fromiter(map(positions.__getitem__, cells), np.intp)
    return Distinct(indexes, list(positions))


def cleaned(cells: Sequence[Any]) -> Distinct:
    try:
        indexes, values = distinct(cells)
    except TypeError:  # NumPy's masked constant cannot be a key
        indexes, values = distinct(map(clean, cells))
    return Distinct(indexes, [clean(value) for value in values])


def as_distinct(cells: Cells) -> Distinct:
    if isinstance(cells, Distinct):
        return cells
    values = np.unique(cells)
    return Distinct(np.searchsorted(values, cells), [clean(value) for value in values.tolist()])


def first_cells(cells: Cells, count: int) -> Cells:
    if not isinstance(cells, Distinct):
        return cells[:count]
    present, indexes = np.unique(cells.indexes[:count], return_inverse=True)
    return Distinct(indexes, [cells.values[index] for index in present])


def clean(cell: Any) -> Any:
    """Text without stray spaces, and None for whatever is certainly missing."""
    if isinstance(cell, str):
        cell = cell.strip()
        return None if cell in ALWAYS_MISSING else cell
    if isinstance(cell, float | np.floating):
        return None if cell != cell else cell
    if isinstance(cell, np.datetime64):
        return cell.astype("datetime64[us]").item()  # a datetime, or None
    # The marks of pandas, and of masked arrays.
    return None if type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant") else cell


def holds_many(kind: type) -> bool:
    """Whether cells of this type are lists or the like, and so no single values."""
    return issubclass(kind, Collection) and not issubclass(kind, str | bytes | type(np.ma.masked))


def not_single(cell: Any) -> str:
    """scikit-learn's checks fix the words of the second half."""
    kind = type(cell).__name__
    return f"a cell must be a single value: the argument must be a string or a number, not a {kind}"


def may_be_class(value: Any) -> bool:
    """Whether a mark for a missing number is as likely a label, as in the grades None, 1 and 2."""
    return isinstance(value, str) and value.lower() == "none"


def to_truth(value: Any) -> bool | None:
    """The value as a boolean, whether Python, R or Excel spelt it; None if it is not one."""
    return _TRUTHS.get(str(value).lower())


def to_number(value: Any) -> float | None:
    """The value as a number, NaN if it marks a missing one, or None if it is a word."""
    if value is None:
        return nan
    if isinstance(value, str):
        if value.lower() in MISSING_MARKS:
            return nan
        if "_" in value:  # float() would read the category 1_2 as twelve
            return None
    elif isinstance(value, datetime):
        return value.replace(tzinfo=value.tzinfo or UTC).timestamp()
    elif isinstance(value, timedelta | np.timedelta64):
        duration = getattr(value, "asm8", value)  # where pandas keeps the nanoseconds
        return float(np.timedelta64(duration) / np.timedelta64(1, "s"))
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


def is_word(text: str) -> bool:
    """Neither a number, nor a mark for a missing one."""
    return to_number(text.strip()) is None


def to_numbers(texts: Sequence[str]) -> NDArray[np.float64] | None:
    """None if there is a word among them."""
    if "_" not in "".join(texts):
        with suppress(ValueError):
            return np.array([text or "nan" for text in texts], np.float64)
    if any(map(is_word, texts)):
        return None
    return np.array([to_number(text.strip()) for text in texts], np.float64)


def plain(text: str) -> str:
    """Without the differences that a reader would overlook."""
    return unicodedata.normalize("NFKC", text).casefold()


def to_text(value: Any) -> str:
    """The value as a specification spells it."""
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)
