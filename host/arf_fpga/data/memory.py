"""Arrays, data frames, dicts of columns and lists of rows."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_fpga.data.cells import Cells, cleaned
from arf_fpga.data.source import Block, Source, default_name
from arf_hdl.errors import ArfError


def column_name(key: Any) -> str:
    return key if isinstance(key, str) else default_name(key)


def default_names(width: int) -> list[str]:
    return [default_name(index) for index in range(width)]


def as_column(cells: Any) -> NDArray[Any]:
    # NumPy would turn a list of words and numbers into words, and NaN with them.
    column = np.asarray(cells) if hasattr(cells, "__array__") else np.array(list(cells), object)
    if column.ndim == 2 and column.shape[1] == 1:
        return column[:, 0]
    if column.ndim != 1:
        raise ArfError(f"a column must have one value a row, not the shape {column.shape}")
    return column


def columns_of(
    table: Any, name_by_position: Callable[[int], Sequence[str]] = default_names, optional: Sequence[str] = ()
) -> list[tuple[str, NDArray[Any]]]:
    """The named columns of a table. Rows that are dicts may all lack the `optional` columns."""
    if hasattr(table, "items"):
        return [(column_name(key), as_column(cells)) for key, cells in table.items()]
    if hasattr(table, "columns"):
        return [(column_name(key), as_column(table[key])) for key in table.columns]
    if not hasattr(table, "__array__"):
        table = list(table)
        if all(isinstance(row, Mapping) for row in table):
            rows = [{column_name(key): cell for key, cell in row.items()} for row in table]
            names = dict.fromkeys([*optional, *(name for row in rows for name in row)])
            return [(name, as_column([row.get(name) for row in rows])) for name in names]
        table = np.array(table, object)
    array = np.asarray(table)
    if array.dtype.names:
        return [(name, array[name]) for name in array.dtype.names]
    if array.ndim != 2:
        raise ArfError(f"X must be a table of rows of equal length, not of the shape {array.shape}")
    return list(zip(name_by_position(array.shape[1]), array.T, strict=True))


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
                name: _cells(array[start : places.stop], name in as_text)
                for name, array in self._arrays.items()
            }
            yield Block(columns, places)


def _cells(array: NDArray[Any], as_text: bool) -> Cells:
    if array.dtype.kind in "biuf" and not as_text:
        return array.astype(np.float64)
    return cleaned(array.tolist())
