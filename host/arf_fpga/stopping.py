"""Ctrl-C, SIGTERM and a lost terminal as requests to stop, which the run answers between two steps."""

import os
import signal
from time import monotonic
from types import FrameType
from typing import Self

_ECHO_SECONDS = 0.2  # `timeout` and other wrappers deliver one signal twice
_STANDARD_ERROR = 2


class StopRequest:
    """`signal` is the first that came within the block. A further Ctrl-C raises KeyboardInterrupt."""

    def __init__(self) -> None:
        self.signal: int | None = None
        self._received_at = 0.0

    def __enter__(self) -> Self:
        numbers = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
            numbers.append(signal.SIGHUP)
        self._previous = {number: signal.signal(number, self._receive) for number in numbers}
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def _receive(self, number: int, frame: FrameType | None) -> None:
        if self.signal is None:
            self.signal, self._received_at = number, monotonic()
            if os.isatty(_STANDARD_ERROR):
                # Unbuffered, since the signal may have come in the middle of a write to sys.stderr.
                os.write(_STANDARD_ERROR, b"\nStopping after this step. Press Ctrl-C again to abort.\n")
        elif number == signal.SIGINT and monotonic() - self._received_at > _ECHO_SECONDS:
            raise KeyboardInterrupt


def exit_status(stopped_by: int) -> int:
    """As shells report a signal."""
    return 128 + stopped_by
