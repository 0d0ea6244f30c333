"""Tables as scikit-learn hands them over. Its estimator checks fix some words of these messages."""

import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import cleaned, holds_many, to_text
from arf_fpga.data.memory import Columns, as_column, columns_of, default_names, same_values, title_of
from arf_hdl.errors import ArfError
from arf_hdl.spec import MAX_FEATURES


class WrongWidth(ArfError):
    """Of a row or an array whose values are matched by their position."""

    def __init__(self, width: int, features: int) -> None:
        super().__init__(f"a row has {width} values, but the specification has {features} features")
        self.width, self.features = width, features

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.width, self.features)


def scikit_class(name: str, otherwise: type[Exception]) -> Any:
    """A class of `sklearn.exceptions`. Only a program that has imported it can be waiting for one."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)


def table_of(
    X: Any, names_by_position: Callable[[int], Sequence[str]] = default_names, features: Sequence[str] = ()
) -> Columns:
    """At least one row and one column. Without the names of the `features`, each column is one."""
    if hasattr(X, "toarray") and X.ndim == 2:
        if X.shape[1] > MAX_FEATURES:
            raise ArfError(f"X has {X.shape[1]:,} features; the most is {MAX_FEATURES:,}")
        X = X.toarray()
    if len(shape := getattr(X, "shape", ())) == 1 and not getattr(X.dtype, "names", None):
        raise ArfError(
            f"X must be a table, not of the shape {shape}. Reshape your data with X.reshape(-1, 1) if it is "
            "one feature, or X.reshape(1, -1) if it is one row"
        )
    try:
        columns = columns_of(X, names_by_position, optional=features)
    except WrongWidth as error:
        raise ArfError(
            f"X has {error.width} features, but Forest is expecting {error.features} features as input"
        ) from None
    if not columns:
        raise ArfError(f"X has 0 feature(s) (shape={shape or (0, 0)}) while a minimum of 1 is required.")
    if not len(columns[0][1]):
        raise ArfError("X has no rows")
    names = [name for name, _ in columns]
    is_by_position = len(names) == len(features) and default_names(len(names)) in (names, features)
    if is_by_position and not {*names} & {*features}:  # as in scikit-learn, where only one side has names
        columns = list(zip(names_by_position(len(names)), (cells for _, cells in columns), strict=True))
    for name, cells in columns:
        if cells.dtype.kind == "c" and (not features or name in features):
            raise _complex(name)
    return columns


def labels_of(y: Any) -> NDArray[Any]:
    if y is None:
        raise ArfError("Forest requires y to be passed, but the target y is None")
    y = np.asanyarray(y, None if hasattr(y, "__array__") else object)
    labels = as_column(y, "y")
    if y.ndim == 2:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected; y.ravel() gives one",
            scikit_class("DataConversionWarning", UserWarning),
            stacklevel=3,
        )
    if labels.dtype.kind == "c":
        raise _complex("y")
    if labels.dtype.kind == "O" and any(map(holds_many, set(map(type, labels)))):
        raise ArfError("y must have one value a row, not a list or the like")
    return labels


def without_labels(columns: Columns, y: Any) -> Columns:
    """Without the column that `y` was taken from, which would give each label away."""
    title = title_of(y)
    return [c for c in columns if c[0] != title or not same_values(c[1], as_column(y, "y"))] or columns


def require_a_label_each(rows: int, labels: int) -> None:
    if rows != labels:
        raise ArfError(f"X has {rows:,} rows, but y has {labels:,}")


def require_classes(labels: NDArray[Any]) -> None:
    """Refuses the target of a regression, unless a specification has declared such classes."""
    for value in cleaned(labels.tolist()).values:
        if isinstance(value, float | np.floating) and not value.is_integer():
            raise ArfError(
                f"y looks continuous, with values such as {to_text(value)}, but Forest is a classifier; "
                "if they are classes, pass them as text"
            )


def _complex(name: str) -> ArfError:
    return ArfError(f"column {name!r}: Complex data not supported; give its real and imaginary parts")
