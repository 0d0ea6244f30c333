"""The CSV file of predictions."""

import re
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from arf_fpga.recording.output_file import OutputFile
from arf_fpga.texts import csv_line
from arf_hdl.spec import MAX_CLASSES

# What a spreadsheet would run. Labels such as -1, + and -ve are left as they are.
_FORMULA = re.compile(r"[=@].|[+-].*[-+*/(|!]", re.DOTALL)


class PredictionWriter:
    HEADER = ("row", "label", "prediction")

    def __init__(self, file: OutputFile, classes: Sequence[str], first_row: int) -> None:
        self.file = file
        self._rows = first_row
        self.name_classes(classes)

    def name_classes(self, classes: Sequence[str]) -> None:
        # Blank for a spare class, and at the end, where UNLABELLED, which is -1, points.
        self._texts = np.full(MAX_CLASSES + 1, "", object)
        self._texts[: len(classes)] = list(map(_cell, classes))

    def write(self, labels: NDArray[np.int16], predictions: NDArray[np.uint8]) -> None:
        cells = zip(count(self._rows), self._texts[labels].tolist(), self._texts[predictions].tolist())
        self.file.write("".join([f"{row},{label},{prediction}\n" for row, label, prediction in cells]))
        self._rows += len(labels)


def _cell(name: str) -> str:
    """Quoted once for each class, which is much quicker than for each row."""
    return csv_line([f"'{name}" if _FORMULA.match(name) else name]).removesuffix("\n")
