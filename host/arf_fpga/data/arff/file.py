"""ARFF files, and pipes of them, a piece at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from arf_fpga.data import database
from arf_fpga.data.arff.parsing import RowParser, read_header, statements
from arf_fpga.data.cells import ALWAYS_MISSING, Cells, Distinct, distinct
from arf_fpga.data.source import Block, Source, limited
from arf_fpga.data.text_file import TextFile
from arf_hdl.errors import ArfError
from arf_hdl.spec import Reading

Lines = Sequence[tuple[int, str]]

_PIECE_BYTES = 1 << 22
_UNLIKE_CSV = ("{", "\\", '"', "''", "'?'", ", ")


class ArffFile(Source):
    def __init__(self, file: TextFile) -> None:
        self._file, self._header = file, read_header(file)
        attributes = self._header.attributes
        self._numeric = {index for index, (_, kind) in enumerate(attributes) if kind in ("NUMERIC", "REAL")}
        categories = {
            name: [value for value in dict.fromkeys(kind) if value is not None]
            for name, kind in attributes
            if isinstance(kind, list)
        }
        super().__init__(file.name, [name for name, _ in attributes], categories)

    def count_rows(self) -> int:
        return sum(len(statements(piece)) for piece in self._file.pieces(first_line=self._header.first_line))

    @property
    def reading(self) -> Reading:
        return Reading(encoding=self._file.unusual_encoding)

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        return limited(self._blocks(), limit)

    def _blocks(self) -> Iterator[Block]:
        row_parser = cache(lambda sparse: RowParser(self._file, self._header, sparse=sparse))
        with database.TextParser(len(self.columns), ",", "'") as text_parser:
            for lines in map(statements, self._file.pieces(_PIECE_BYTES, self._header.first_line)):
                if block := self._quickly(text_parser, lines):
                    yield block
                    continue
                parser = row_parser(all(text[0] == "{" for _, text in lines))
                for start in range(0, len(lines), self.block_rows):
                    yield from self._carefully(parser, lines[start : start + self.block_rows])

    def _as_csv(self, lines: Lines) -> str | None:
        """None unless the rows are many, have no strings, and mean the same to a reader of CSV."""
        text = "\n".join([text.removesuffix(",") for _, text in lines])
        has_strings = len(self._numeric) + len(self.categories) < len(self.columns)
        if len(text) < database.QUICK_FROM or has_strings:
            return None
        if "'" not in text:
            text = text.replace(", ", ",")
        is_ragged = text.count(",") != len(lines) * (len(self.columns) - 1)  # duckdb drops a surplus ?
        return None if is_ragged or any(mark in text for mark in _UNLIKE_CSV) else text

    def _quickly(self, parser: database.TextParser, lines: Lines) -> Block | None:
        """None unless the rows are plain CSV, and have only numbers and declared values."""
        if (text := self._as_csv(lines)) is None:
            return None
        parser.load(text)
        try:
            arrays = parser.columns(range(len(self.columns)), self._numeric, ALWAYS_MISSING)
        except database.QueryError:
            return None
        columns: dict[str, Cells] = {}
        for index, name in enumerate(self.columns):
            if index in self._numeric:
                columns[name] = np.ma.filled(arrays[index], np.nan)
            else:
                columns[name] = cells = distinct(arrays[index].tolist())
                if not {None, *self.categories[name]}.issuperset(cells.values):
                    return None
        return Block(columns, [line for line, _ in lines]) if len(arrays[0]) == len(lines) else None

    def _carefully(self, parser: RowParser, lines: Lines) -> Iterator[Block]:
        """The rows before a bad one come before its error."""
        rows, problem = [], None
        try:
            for line, text in lines:
                rows.append(parser.parse(line, text))
        except ArfError as error:
            problem = error
        if rows:
            cells = self._of_sparse(rows) if isinstance(rows[0], dict) else self._of_dense(rows)
            yield Block(dict(zip(self.columns, cells, strict=True)), [line for line, _ in lines[: len(rows)]])
        if problem:
            raise problem

    def _of_dense(self, rows: list[list[Any]]) -> Iterator[Cells]:
        for index, cells in enumerate(zip(*rows, strict=True)):
            yield np.array(cells, np.float64) if index in self._numeric else distinct(cells)

    def _of_sparse(self, rows: list[dict[int, Any]]) -> Iterator[Cells]:
        """A cell that a row leaves out is 0, or its attribute's first value."""
        named: dict[int, dict[int, Any]] = defaultdict(dict)
        for place, row in enumerate(rows):
            for index, cell in row.items():
                named[index][place] = cell
        for index, (_, kind) in enumerate(self._header.attributes):
            places, cells = list(named[index]), list(named[index].values())
            if index in self._numeric:
                numbers = np.zeros(len(rows))
                numbers[places] = np.array(cells, np.float64)
                yield numbers
            elif len(cells) == len(rows):
                yield distinct(cells)
            else:
                found = distinct([kind[0] if isinstance(kind, list) else "0", *cells])
                indexes = np.zeros(len(rows), np.intp)
                indexes[places] = found.indexes[1:]
                yield Distinct(indexes, found.values)
