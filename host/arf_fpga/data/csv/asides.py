"""Lines among a CSV file's rows that are no samples: the header again, and a footer."""

import csv
import re

from arf_fpga.data.cells import is_word
from arf_fpga.data.csv.decimal_mark import is_numeral
from arf_fpga.data.csv.layout import Layout
from arf_fpga.data.notes import logger
from arf_fpga.data.text_file import Piece

_RECALLED = 1 << 16  # characters
_TOTALS = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)
_MEANS = re.compile(r"(averages?|avg|means?|mittelwert|durchschnitt):?", re.IGNORECASE)
# The end of a code block, and the counts of rows that SQL clients print.
_ENDING = re.compile(r"```|\(\d+ rows?( affected)?\)|\d+ rows? selected\.")


class Asides:
    """Each kind is noted once, however often the file is read."""

    def __init__(self, name: str, layout: Layout) -> None:
        self._name, self._separator, self._header = name, layout.separator, layout.header_line
        self._noted: set[str] = set()
        self._earlier = ""  # the end of the pieces before the last, which from a pipe may be one row

    def without(self, piece: Piece) -> Piece:
        """The other lines keep their numbers."""
        if self._header and self._header in piece.text:
            piece = self._without_headers(piece)
        if piece.is_last:
            return self._without_footer(piece)
        self._earlier = (self._earlier + piece.text[-_RECALLED:])[-_RECALLED:]
        return piece

    def _without_headers(self, piece: Piece) -> Piece:
        """Files that were joined end to end each bring their own."""
        lines = piece.text.split("\n")
        for index, line in enumerate(lines):
            if line.removeprefix("\ufeff") == self._header:
                lines[index] = ""
                self._note(piece.first_line + index, "the header, here and wherever else it is repeated")
        return piece._replace(text="\n".join(lines))

    def _without_footer(self, piece: Piece) -> Piece:
        above, newline, last = piece.text.rstrip(f" \t\n{self._separator}").rpartition("\n")
        if last.count('"') % 2 or len(last) > csv.field_size_limit():
            return piece
        line = piece.text[len(above + newline) :].partition("\n")[0]
        if not (
            footer := line if _ENDING.fullmatch(line) else self._remark_or_total(line, self._earlier + above)
        ):
            return piece
        self._note(piece.first_line + (above + newline).count("\n"), f"the footer {footer!r}")
        return piece._replace(text=above + newline)

    def _remark_or_total(self, line: str, above: str) -> str | None:
        """Its only word, which no other row has. In the last column, that is more likely a class."""
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=self._separator), [])]
        words = [cell for cell in cells if is_word(cell) and not is_numeral(cell)]
        if len(set(words)) != 1 or words[0] in above or words == cells[-1:]:
            return None
        is_remark = len(cells) > 2 and not any(cells[1:])
        # Below a word, "average" may well be a grade.
        cell_above = above.rstrip("\n").rpartition("\n")[2].partition(self._separator)[0]
        is_mean = not cells[-1] and _MEANS.fullmatch(cells[0]) and is_numeral(cell_above)
        return words[0] if is_remark or is_mean or _TOTALS.fullmatch(words[0]) else None

    def _note(self, line: int, what: str) -> None:
        if what not in self._noted:
            self._noted.add(what)
            logger.warning("%s, line %d: skipped %s", self._name, line, what)
