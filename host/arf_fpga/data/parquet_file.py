"""Parquet files, read by duckdb."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from arf_fpga.data.cells import Cells, cleaned
from arf_fpga.data.database import QueryError, connect, querying
from arf_fpga.data.source import Block, Source
from arf_hdl.errors import ArfError

_MAGIC = b"PAR1"
_PANDAS_INDEX = "__index_level_"
_ROW_NUMBER = "file_row_number"
_ROWS = f"""read_parquet($path, hive_partitioning = false, {_ROW_NUMBER} = true)
    WHERE {_ROW_NUMBER} >= $start AND {_ROW_NUMBER} < $start + $count"""
# Slower, for a file that has a column of that name.
_ROWS_BY_OFFSET = "read_parquet($path, hive_partitioning = false) LIMIT $count OFFSET $start"
_PANDAS_NOTES = "SELECT value FROM parquet_kv_metadata($path) WHERE key = 'pandas'"
_NUMBERS = ("int", "double", "float", "decimal")


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(len(_MAGIC) + 1)
    return start[:-1] == _MAGIC and not start[-1:].strip().isalnum() and start[-1:] not in b",;\t|_ "


class ParquetFile(Source):
    place_unit = "row"

    def __init__(self, path: Path, name: str, folder: Path) -> None:
        # duckdb would take * or [ in a name for a pattern.
        self.name, self._path = name, folder / "table.parquet"
        self._path.symlink_to(path.absolute())
        with self._connection() as database:
            table = database.read_parquet(str(self._path), hive_partitioning=False)
            kinds = dict(zip(table.columns, (kind.id for kind in table.types), strict=True))
            self._rows = table.shape[0]
            notes = database.execute(_PANDAS_NOTES, {"path": str(self._path)}).fetchone()
        self._places = {name: place for place, name in enumerate(kinds, 1)}
        self._kinds = kinds
        # pandas stores its index last, where it would be taken for the label.
        index = json.loads(notes[0]).get("index_columns", ()) if notes else ()
        columns = [name for name in kinds if not name.startswith(_PANDAS_INDEX)]
        super().__init__(name, sorted(columns, key=lambda name: name not in index))

    def count_rows(self) -> int:
        return self._rows

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        names, rows = [name for name in self.columns if name not in self.skipped], range(self._rows)[:limit]
        numeric = {name for name in names if name not in as_text and self._is_numeric(name)}
        # The user's names stay out of the SQL.
        casts = (f"#{self._places[name]}::{'DOUBLE' if name in numeric else 'VARCHAR'}" for name in names)
        table = _ROWS_BY_OFFSET if _ROW_NUMBER in map(str.lower, self._kinds) else _ROWS
        query = f"SELECT {', '.join(f'{cast} AS c{n}' for n, cast in enumerate(casts))} FROM {table}"
        with self._connection() as database:
            for start in rows[:: self.block_rows]:
                places = rows[start : start + self.block_rows]
                parameters = {"path": str(self._path), "start": start, "count": len(places)}
                arrays = database.execute(query, parameters).fetchnumpy().values()
                columns: dict[str, Cells] = {
                    name: np.ma.filled(array, np.nan) if name in numeric else cleaned(array.tolist())
                    for name, array in zip(names, arrays, strict=True)
                }
                yield Block(columns, places)

    def _is_numeric(self, name: str) -> bool:
        kind = self._kinds[name]
        return kind != "interval" and any(part in kind for part in _NUMBERS)

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        try:
            with connect() as database, querying():
                yield database
        except QueryError as error:
            cause = str(error).replace(str(self._path), self.name)
            raise ArfError(f"{self.name}: the Parquet file is damaged or cut short ({cause})") from None
