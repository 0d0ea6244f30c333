"""CSV and TSV files, parsed by duckdb a block at a time."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import dropwhile, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np

from arf_fpga.data.cells import ALWAYS_MISSING, Cells, cleaned
from arf_fpga.data.csv_layout import find_layout, records, split
from arf_fpga.data.source import Block, Source
from arf_fpga.data.text_file import Line, TextFile, batches
from arf_hdl.errors import ArfError

_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "threads": 1,
}
_READ = """read_csv($path, columns = $columns, delim = $delimiter, nullstr = $missing, auto_detect = false,
    header = false, quote = '"', escape = '"')"""
# NaN where a cell is missing, and NULL where it is anything but a plain number.
_AS_NUMBER = "try_cast(coalesce({0}, 'nan') AS DOUBLE)"
# The cast reads 1_2 as twelve. Ruling that out doubles the time, so only pieces with an underscore do.
_AS_NUMBER_WITHOUT_UNDERSCORE = f"CASE WHEN contains({{0}}, '_') THEN NULL ELSE {_AS_NUMBER} END"


class CsvFile(Source):
    def __init__(self, file: TextFile, header: bool | None, known_names: Collection[str]) -> None:
        self._file = file
        self._layout = find_layout(file, header, known_names)
        super().__init__(file.name, [name for name in self._layout.names if name is not None])

    def count_rows(self) -> int:
        return sum(1 for _ in self._records())

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        texts = set(as_text)
        # duckdb hands NumPy only whole results, so it gets the file in pieces.
        with TemporaryDirectory() as folder, duckdb.connect(config=_CONFIG) as database:
            piece = Path(folder, "piece.csv")
            for batch in batches(islice(self._records(), limit), self.block_rows):
                content = "".join(text for _, text in batch)
                piece.write_text(content, encoding="utf-8", newline="\n")
                as_number = _AS_NUMBER_WITHOUT_UNDERSCORE if "_" in content else _AS_NUMBER
                try:
                    columns = self._parse(database, piece, texts, as_number)
                except duckdb.InvalidInputException as error:
                    raise self._explain(str(error), batch) from None
                yield Block(columns, [line for line, _ in batch])

    def _records(self) -> Iterator[Line]:
        layout = self._layout
        return dropwhile(lambda record: record[0] < layout.first_line, records(self._file, layout.delimiter))

    def _parse(
        self, database: duckdb.DuckDBPyConnection, piece: Path, texts: set[str], as_number: str
    ) -> dict[str, Cells]:
        """Columns that turn out to hold text join `texts`, so that later pieces are parsed only once."""
        wanted = {name: "{0}" if name in texts else as_number for name in self.columns}
        arrays = self._select(database, piece, wanted)
        if found := [name for name in self.columns if name not in texts and np.ma.is_masked(arrays[name])]:
            texts.update(found)
            arrays |= self._select(database, piece, dict.fromkeys(found, "{0}"))
        return {
            name: cleaned(array.tolist()) if name in texts else np.asarray(array)
            for name, array in arrays.items()
        }

    def _select(
        self, database: duckdb.DuckDBPyConnection, piece: Path, expressions: Mapping[str, str]
    ) -> dict[str, Any]:
        # The user's names stay out of the SQL.
        aliases = {name: f"c{index}" for index, name in enumerate(self._layout.names)}
        selection = ", ".join(
            f"{sql.format(aliases[name])} AS {aliases[name]}" for name, sql in expressions.items()
        )
        parameters = {
            "path": str(piece),
            "columns": {f"c{index}": "VARCHAR" for index in range(len(self._layout.names))},
            "delimiter": self._layout.delimiter,
            "missing": list(ALWAYS_MISSING),
        }
        arrays = database.execute(f"SELECT {selection} FROM {_READ}", parameters).fetchnumpy()
        return {name: arrays[aliases[name]] for name in expressions}

    def _explain(self, message: str, batch: Sequence[Line]) -> ArfError:
        row = re.search(r"Error on Line: (\d+)", message)
        line, text = batch[min(int(row[1]), len(batch)) - 1 if row else 0]
        if "Expected Number of Columns" in message:
            found, expected = (
                len(split(self._file, (line, text), self._layout.delimiter)),
                len(self._layout.names),
            )
            return self._file.error(line, f"expected {expected} cells, found {found}; mend or remove the row")
        return self._file.error(line, "not valid CSV; check the quotes")
