"""The CSV file of accuracy and drift events, a window of rows at a time."""

import numpy as np
from numpy.typing import NDArray

from arf_fpga.backends import Backend
from arf_fpga.checkpoint.manifest import OpenWindow
from arf_fpga.coding.encoding import UNLABELLED
from arf_fpga.evaluation.metrics import ratio
from arf_fpga.recording.output_file import OutputFile
from arf_fpga.texts import csv_line


class WindowWriter:
    """No call of `write` may cross a window's end, since the backend's counters are read there."""

    HEADER = ("first_row", "last_row", "scored", "accuracy", "drift_warnings", "drifts")

    def __init__(
        self, file: OutputFile, window: int, backend: Backend, first_row: int, begun: OpenWindow | None
    ) -> None:
        self.file, self.window = file, window
        self._backend, self._rows = backend, first_row
        begun = begun or OpenWindow(first_row=first_row, scored=0, hits=0, alarms=backend.drift_counts())
        self._first_row, self._scored, self._hits = begun.first_row, begun.scored, begun.hits
        self._alarms = begun.alarms

    def open_window(self) -> OpenWindow:
        return OpenWindow(
            first_row=self._first_row, scored=self._scored, hits=self._hits, alarms=self._alarms
        )

    def write(self, labels: NDArray[np.int16], predictions: NDArray[np.uint8]) -> None:
        self._rows += len(labels)
        self._scored += int((labels != UNLABELLED).sum())
        self._hits += int((labels == predictions).sum())
        if self._rows % self.window == 0:
            self.end_window()

    def end_window(self) -> None:
        if self._rows == self._first_row:
            return
        alarms = self._backend.drift_counts()
        events = [now - before for now, before in zip(alarms, self._alarms, strict=True)]
        accuracy = ratio(self._hits, self._scored)
        self.file.write(csv_line([self._first_row, self._rows - 1, self._scored, accuracy, *events]))
        self._alarms, self._first_row, self._scored, self._hits = alarms, self._rows, 0, 0
