"""CSV and TSV files, and pipes of them, a piece at a time."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from arf_fpga.data import database
from arf_fpga.data.cells import Cells, Distinct, clean, distinct, to_numbers
from arf_fpga.data.csv.asides import Asides
from arf_fpga.data.csv.decimal_mark import DecimalMark, Doubt
from arf_fpga.data.csv.layout import find_layout
from arf_fpga.data.csv.quick import QuickParser
from arf_fpga.data.csv.records import Record, Splitter
from arf_fpga.data.source import Block, Source, limited
from arf_fpga.data.text_file import Piece, TextFile
from arf_hdl.errors import ArfError
from arf_hdl.spec import Reading

_PREVIEWED_PART = 16  # of the shortest piece that is parsed quickly


class CsvFile(Source):
    def __init__(self, file: TextFile, given: Reading, kept: Reading, known_names: Collection[str]) -> None:
        self._file = file
        self.layout = layout = find_layout(file, given, kept, known_names)
        super().__init__(file.name, [name for name in layout.names if name is not None])
        # A file with another separator was saved by another program.
        usual = kept.decimal if layout.separator == (kept.separator or ",") else None
        self._decimal = DecimalMark(given.decimal, usual)
        self._header_was_given = given.header is not None
        self._worded: set[str] = set()  # columns that are known to hold more than plain numbers
        self._asides = Asides(file.name, layout)
        self.unnamed_first = layout.unnamed_first

    @property
    def reading(self) -> Reading:
        layout = self.layout
        return Reading(
            separator=None if layout.separator == "," else layout.separator,
            decimal=self._decimal.worth_keeping,
            encoding=self._file.unusual_encoding,
            header=layout.header if self._header_was_given or not layout.header else None,
            title_rows=layout.title_rows or None,
        )

    def count_rows(self) -> int:
        """It counts lines, so a cell with a line break adds one."""
        pieces = self._file.pieces(first_line=self.layout.first_line)
        return sum(len(list(filter(None, piece.text.split("\n")))) for piece in pieces)

    def blocks(self, as_text: Collection[str] = (), limit: int | None = None) -> Iterator[Block]:
        return limited(self._blocks(set(as_text)), limit)

    def _blocks(self, as_text: set[str]) -> Iterator[Block]:
        layout, splitter = self.layout, Splitter(self._file, self.layout.separator)
        size = self.block_rows * layout.row_length
        with QuickParser(layout) as parser:
            for piece in map(self._asides.without, self._file.pieces(size, layout.first_line)):
                block = None
                if len(piece.text) >= database.QUICK_FROM and not splitter.is_within_row:
                    if piece.first_line == layout.first_line:
                        self._preview(piece, as_text)
                    if not self._decimal.needs_a_look(piece.text):
                        texts = as_text | self._worded
                        block = parser.parse(piece, texts, self.skipped, self._decimal.mark or ".")
                if block is None:
                    yield from self._carefully(splitter, piece, as_text)
                else:
                    yield self._interpreted(block, as_text)
                self._decimal.has_passed(piece.text)

    def _preview(self, piece: Piece, as_text: set[str]) -> None:
        """Learn from the first lines which columns have words, and the decimal mark."""
        end = piece.text.find("\n", database.QUICK_FROM // _PREVIEWED_PART) + 1
        start = piece._replace(text=piece.text[:end], is_last=False)
        with suppress(ArfError):  # it is met again in its turn
            list(self._carefully(Splitter(self._file, self.layout.separator), start, as_text))

    def _carefully(self, splitter: Splitter, piece: Piece, as_text: set[str]) -> Iterator[Block]:
        """The rows before a bad one come before its error."""
        rows: list[Record] = []
        problem = None
        try:
            for row in splitter.split(piece):
                self._require_width(row, piece)
                rows.append(row)
        except ArfError as error:
            problem = error
        if rows:
            lines, cells = zip(*rows, strict=True)
            named = zip(self.layout.names, zip(*cells, strict=False), strict=False)
            columns = {name: distinct(column) for name, column in named if name and name not in self.skipped}
            yield self._interpreted(Block(columns, lines), as_text)
        if problem:
            raise problem

    def _require_width(self, row: Record, piece: Piece) -> None:
        found, width = len(row.cells), len(self.layout.names)
        if found == width or (found > width and not "".join(row.cells[width:]).strip()):
            return
        is_end = piece.is_last and row.line == piece.first_line + piece.text.rstrip().count("\n")
        remedy = "mend or remove the row, or check --separator and --title-rows"
        if is_end and found < width:
            remedy = "the file is cut short or has a footer, so remove this last row"
        raise self._file.error(row.line, f"expected {width} cells, found {found}; {remedy}")

    def _interpreted(self, block: Block, as_text: set[str]) -> Block:
        spelt = {name: cells for name, cells in block.columns.items() if isinstance(cells, Distinct)}
        try:
            self._decimal.look_at([cells.values for name, cells in spelt.items() if name not in as_text])
        except Doubt as doubt:
            cell = doubt.args[0]
            rows = (
                c.indexes.tolist().index(c.values.index(cell)) for c in spelt.values() if cell in c.values
            )
            raise self._file.error(
                block.places[min(rows)],
                f"{cell!r} could have decimals or thousands; give --decimal , or --decimal .",
            ) from None
        columns = {
            name: _cleaned(cells) if name in as_text else self._numbers_or_words(name, cells)
            for name, cells in spelt.items()
        }
        return Block({**block.columns, **columns}, block.places)

    def _numbers_or_words(self, name: str, cells: Distinct) -> Cells:
        values, is_plain = self._decimal.to_plain(cells.values)
        numbers = to_numbers(values)
        if numbers is None or not is_plain:
            self._worded.add(name)
        return _cleaned(Distinct(cells.indexes, values)) if numbers is None else numbers[cells.indexes]


def _cleaned(cells: Distinct) -> Distinct:
    return Distinct(cells.indexes, list(map(clean, cells.values)))
