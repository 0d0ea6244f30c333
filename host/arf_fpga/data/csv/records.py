"""The rows of a CSV file, as the csv module splits them."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from arf_fpga.data.text_file import Piece, TextFile


class Record(NamedTuple):
    line: int  # its first
    cells: list[str]


class Splitter:
    """Takes a file's pieces in order. A quoted cell may run on from one into the next."""

    def __init__(self, file: TextFile, separator: str) -> None:
        self._file, self._separator = file, separator
        self._open: list[str] = []  # the lines of a row whose quote has not closed yet

    @property
    def is_within_row(self) -> bool:
        return bool(self._open)

    def split(self, piece: Piece) -> Iterator[Record]:
        """The rows that are not empty."""
        lines = self._open + [f"{line}\n" for line in self._tidied(piece.text).split("\n")[:-1]]
        first_line, self._open, done = piece.first_line - len(self._open), [], 0
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield Record(first_line + done, cells)
                done = reader.line_num
        except csv.Error as error:
            is_open = "end of data" in str(error)
            if is_open and not piece.is_last:
                self._open = lines[done:]
                return
            problem = f"not valid CSV: {error}; check the quotes"
            if is_open or reader.line_num > done + 1:
                problem = "a quoted cell is not closed properly; mend or remove the row"
            raise self._file.error(first_line + done, problem) from None

    def _tidied(self, text: str) -> str:
        """Without blanks around quoted cells, which the csv module would refuse or take for text."""
        blanks = " \t".replace(self._separator, "")
        if '"' not in text or not any(f'{blank}"' in text or f'"{blank}' in text for blank in blanks):
            return text
        edge = re.escape(self._separator)
        return re.sub(
            rf'(^|{edge})[{blanks}]*("(?:[^"]|"")*+")[{blanks}]*', r"\1\2", text, flags=re.MULTILINE
        )


def records(file: TextFile, separator: str, first_line: int = 1) -> Iterator[Record]:
    splitter = Splitter(file, separator)
    for piece in file.pieces(first_line=first_line):
        yield from splitter.split(piece)
