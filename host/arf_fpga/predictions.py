"""The CSV file of predictions."""

import csv
import re
from collections.abc import Sequence
from itertools import count
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

# What a spreadsheet would run. Labels such as -1, + and -ve are left as they are.
_FORMULA = re.compile(r"[=@].|[+-].*[-+*/(|!]", re.DOTALL)


class PredictionWriter:
    def __init__(self, file: TextIO, classes: Sequence[str]) -> None:
        self._writer = csv.writer(file, lineterminator="\n")
        self._writer.writerow(["row", "label", "prediction"])
        # The blank at the end is where UNLABELLED, which is -1, points.
        self._texts = np.array(
            [*(f"'{text}" if _FORMULA.match(text) else text for text in classes), ""], object
        )
        self._rows = 0

    def write(self, labels: NDArray[np.int16], predictions: NDArray[np.uint8]) -> None:
        self._writer.writerows(zip(count(self._rows), self._texts[labels], self._texts[predictions]))
        self._rows += len(labels)
