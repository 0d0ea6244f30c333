"""The files of predictions and of windows that a run writes."""

import logging
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arf_fpga.backends import Backend
from arf_fpga.checkpoint.manifest import Outputs, Progress
from arf_fpga.recording.output_file import OutputFile
from arf_fpga.recording.predictions import PredictionWriter
from arf_fpga.recording.windows import WindowWriter
from arf_hdl.spec import Spec

logger = logging.getLogger(__name__)


class Recorder:
    """Both files are vetted, and then opened, before `begin` changes either."""

    def __init__(
        self, predictions: Path | None, windows: Path | None, loaded: Progress | None, *, force: bool
    ) -> None:
        self._first_row = loaded.tally.rows if loaded else 0
        self._earlier = loaded.outputs if loaded else Outputs()
        self._predictions_file = OutputFile(predictions, PredictionWriter.HEADER) if predictions else None
        self._windows_file = OutputFile(windows, WindowWriter.HEADER) if windows else None
        for file, mark in (
            (self._predictions_file, self._earlier.predictions),
            (self._windows_file, self._earlier.windows),
        ):
            if file is None or file.resume(mark) or force:
                continue
            if loaded:
                file.require_start_at(self._first_row)
            else:
                file.require_replaceable()
        self._predictions: PredictionWriter | None = None
        self._windows: WindowWriter | None = None

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            for file in filter(None, (self._predictions_file, self._windows_file)):
                stack.enter_context(file)
            self._open_files = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._open_files.close()

    def begin(self, spec: Spec, backend: Backend, window: int) -> None:
        if file := self._predictions_file:
            if file.is_ahead:
                logger.warning(
                    "%s is ahead of the checkpoint: replacing it from row %s on.",
                    file.path,
                    f"{self._first_row:,}",
                )
            file.begin()
            self._predictions = PredictionWriter(file, spec.label.names, self._first_row)
        if file := self._windows_file:
            begun = self._earlier.open_window if file.is_continued else None
            file.begin()
            self._windows = WindowWriter(file, window, backend, self._first_row, begun)

    @property
    def has_lost_reader(self) -> bool:
        return any(file.has_lost_reader for file in (self._predictions_file, self._windows_file) if file)

    def follow(self, spec: Spec) -> None:
        if self._predictions:
            self._predictions.name_classes(spec.label.names)

    def write(self, labels: NDArray[np.int16], predictions: NDArray[np.uint8]) -> None:
        for writer in (self._predictions, self._windows):
            if writer:
                writer.write(labels, predictions)

    def marks(self) -> Outputs:
        return Outputs(
            predictions=self._predictions.file.mark() if self._predictions else None,
            windows=self._windows.file.mark() if self._windows else None,
            open_window=self._windows.open_window() if self._windows else None,
        )

    def end(self) -> None:
        """Call it after the last `marks`, so that a resumed run replaces the line of a short last window."""
        if self._windows:
            self._windows.end_window()
