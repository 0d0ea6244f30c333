"""Arrays, data frames, dicts of columns and lists of rows."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from operator import eq
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import Cells, clean, cleaned, holds_many, not_single, to_number, to_text
from arf_fpga.data.source import Block, Source, default_name
from arf_hdl.errors import ArfError

_PLAIN_CELLS = {float, int, type(None)}
_EXACT_BELOW = 1e15  # a float spells any smaller integer as the integer does

Columns = list[tuple[str, NDArray[Any]]]


class NotACell(ArfError, TypeError):
    """A list or the like, where a single value belongs."""


def column_name(key: Any) -> str:
    return key if isinstance(key, str) else default_name(key)


def default_names(width: int) -> list[str]:
    return [default_name(index) for index in range(width)]


def unused_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name


def as_column(cells: Any, what: str = "a column") -> NDArray[Any]:
    _require_many(cells, f"{what} must have one value a row")
    # NumPy would turn a list of words and numbers into words, and NaN with them.
    column = _as_array(cells) if hasattr(cells, "__array__") else np.array(list(cells), object)
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1:
        raise ArfError(f"{what} must have one value a row, not the shape {column.shape}")
    if isinstance(column, np.ma.MaskedArray) or column.dtype.kind in "mM":
        # Cell by cell, since a cast would lose the mask, or the unit of a time.
        return np.fromiter((None if cell is np.ma.masked else cell for cell in column), object)
    return column


def cells_of(row: Any, name_by_position: Callable[[int], Sequence[str]]) -> dict[str, Any]:
    """The named cells of one row."""
    if len(shape := getattr(row, "shape", ())) > 1:
        raise ArfError(f"x must be one row, such as X[i] or X.iloc[i], not a table of the shape {shape}")
    if hasattr(row, "items"):
        return {column_name(key): cell for key, cell in row.items()}
    _require_many(row, "x must be a dict or a sequence of values")
    cells = list(row)
    return dict(zip(name_by_position(len(cells)), cells, strict=True))


def _require_many(cells: Any, rule: str) -> None:
    if isinstance(cells, str | bytes) or not np.iterable(cells):
        raise ArfError(f"{rule}, not {cells!r}")


def _as_array(cells: Any) -> NDArray[Any]:
    if isinstance(cells, np.ma.MaskedArray):
        return cells
    return np.asarray(cells.__array__())  # NumPy would first try other ways, which pandas is slow to refuse


def columns_of(
    table: Any, name_by_position: Callable[[int], Sequence[str]] = default_names, optional: Sequence[str] = ()
) -> Columns:
    """The named columns of a table. Rows that are dicts may all lack the `optional` columns."""
    if _is_frame_of_one_number_type(table):  # pandas is slow to hand out its columns one by one
        return list(zip(map(column_name, table.columns), table.to_numpy().T, strict=True))
    if hasattr(table, "items"):
        return [(column_name(key), as_column(cells)) for key, cells in table.items()]
    if hasattr(table, "columns"):
        return [(column_name(key), as_column(table[key])) for key in table.columns]
    if not hasattr(table, "__array__"):
        _require_many(table, "X must be a table")
        table = [row.tolist() if isinstance(row, np.ma.MaskedArray) else row for row in table]
        if all(isinstance(row, Mapping) for row in table):
            return _columns_of_dicts(table, optional)
        table = np.array(table, object)
    array = _as_array(table)
    if array.dtype.names:
        return [(name, as_column(array[name])) for name in array.dtype.names]
    if array.ndim != 2:
        raise ArfError(f"X must be a table of rows of equal length, not of the shape {array.shape}")
    return list(zip(name_by_position(array.shape[1]), map(as_column, array.T), strict=True))


def _is_frame_of_one_number_type(table: Any) -> bool:
    kinds = set(getattr(table, "dtypes", ())) if hasattr(table, "columns") else ()
    return len(kinds) == 1 and all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in kinds)


def _columns_of_dicts(rows: Sequence[Mapping[Any, Any]], optional: Sequence[str]) -> Columns:
    names = dict.fromkeys(chain(optional, *rows))
    if not all(isinstance(name, str) for name in names):
        rows = [{column_name(key): cell for key, cell in row.items()} for row in rows]
        names = dict.fromkeys(map(column_name, names))
    cells = np.fromiter(chain.from_iterable(map(row.get, names) for row in rows), object)
    return list(zip(names, cells.reshape(len(rows), len(names)).T, strict=True))


def title_of(y: Any) -> Any:
    """The name of a series, or of a data frame's only column."""
    return next(iter(y.columns)) if hasattr(y, "columns") else getattr(y, "name", None)


def same_values(cells: NDArray[Any], others: NDArray[Any]) -> bool:
    def meaning(cell: Any) -> str:
        number = to_number(value := clean(cell))
        return to_text(value if number is None else number)

    return 0 < len(cells) == len(others) and all(map(eq, map(meaning, cells), map(meaning, others)))


class MemoryTable(Source):
    place_unit = "row"

    def __init__(self, columns: Sequence[tuple[str, NDArray[Any]]]) -> None:
        super().__init__("the data", [name for name, _ in columns])
        self._arrays = dict(columns)
        self._rows = len(columns[0][1]) if columns else 0
        for name, array in columns:
            if len(array) != self._rows:
                raise ArfError(f"{name!r} has {len(array)} rows, but {self.columns[0]!r} has {self._rows}")

    def count_rows(self) -> int:
        return self._rows

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        rows = range(self._rows)[:limit]
        for start in rows[:: self.block_rows]:
            places = rows[start : start + self.block_rows]
            columns = {
                name: self._cells(name, places, name in as_text)
                for name in self._arrays
                if name not in self.skipped
            }
            yield Block(columns, places)

    def _cells(self, name: str, places: range, as_text: bool) -> Cells:
        array = self._arrays[name][places.start : places.stop]
        if array.dtype.kind in "biuf" and not as_text:
            return array.astype(np.float64)
        cells = array.tolist()
        if not as_text and (numbers := _as_numbers(cells)) is not None:
            return numbers
        with suppress(TypeError):  # a list cannot be a key
            found = cleaned(cells)
            if all(map(_is_single, found.values)):
                return found
        place, cell = next((p, cell) for p, cell in zip(places, cells, strict=True) if not _is_single(cell))
        raise NotACell(f"{self.locate(place)}, column {name!r}: {not_single(cell)}")


def _is_single(cell: Any) -> bool:
    return type(cell) is str or (not holds_many(type(cell)) and isinstance(clean(cell), Hashable))


def _as_numbers(cells: list[Any]) -> NDArray[np.float64] | None:
    """Python's own numbers as an array, in which they need no interpreting one by one."""
    if _PLAIN_CELLS.issuperset(map(type, cells)):
        with suppress(OverflowError):
            numbers = np.array(cells, np.float64)
            return None if (abs(numbers) >= _EXACT_BELOW).any() else numbers
    return None
