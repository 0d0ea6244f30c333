"""The CSV file of accuracy and drift events, a window of rows at a time."""

import csv
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from arf_fpga.backends import Backend
from arf_fpga.encoding import UNLABELLED
from arf_fpga.metrics import ratio


class WindowWriter:
    """No call of `write` may cross a window's end, since the backend's counters are read there."""

    def __init__(self, file: TextIO, window: int, backend: Backend) -> None:
        self._writer = csv.writer(file, lineterminator="\n")
        self._writer.writerow(["first_row", "last_row", "scored", "accuracy", "drift_warnings", "drifts"])
        self._window, self._backend = window, backend
        self._alarms = backend.drift_counts()
        self._first_row = self._rows = self._scored = self._hits = 0

    def write(self, labels: NDArray[np.int16], predictions: NDArray[np.uint8]) -> None:
        self._rows += len(labels)
        self._scored += int((labels != UNLABELLED).sum())
        self._hits += int((labels == predictions).sum())
        if self._rows % self._window == 0:
            self.end_window()

    def end_window(self) -> None:
        if self._rows == self._first_row:
            return
        alarms = self._backend.drift_counts()
        events = [now - before for now, before in zip(alarms, self._alarms, strict=True)]
        accuracy = ratio(self._hits, self._scored)
        self._writer.writerow([self._first_row, self._rows - 1, self._scored, accuracy, *events])
        self._alarms, self._first_row, self._scored, self._hits = alarms, self._rows, 0, 0
