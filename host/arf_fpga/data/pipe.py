"""Standard input or a named pipe: its start is kept in a file, and the rest is passed on as it arrives."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BufferedIOBase, UnsupportedOperation
from pathlib import Path
from select import select
from time import monotonic

_READ_BYTES = 1 << 20
_POLL_SECONDS = 0.1  # between looks at whether to stop
_BURST_BYTES = 4096  # a writer that sends this much at once is likely to send more
_BURST_SECONDS = 0.002
_GATHER_SECONDS = 0.1


class Pipe:
    """Nothing is read twice unless it is in `spool`, which always ends at the end of a line."""

    def __init__(self, stream: BufferedIOBase, spool: Path) -> None:
        self._stream, self.spool = stream, spool
        self._unfinished = b""  # the start of a line
        self._has_ended = False
        self.is_spooled = False  # all of it
        self.is_followed = False  # readers go on past the spool
        self.should_stop: Callable[[], bool] = lambda: False
        spool.touch()

    def spool_some(self, patience: float = math.inf, most: float = math.inf) -> None:
        """A line; then on to the end, or `most` bytes, or until waiting has taken `patience` seconds."""
        with self.spool.open("ab") as file:
            start = file.tell()
            while not self._has_ended and file.tell() - start < most:
                if file.tell() > start:
                    before = monotonic()
                    is_ready = self._is_ready(min(patience, _POLL_SECONDS))
                    patience -= monotonic() - before
                    if patience <= 0:
                        break
                    if not is_ready:
                        continue
                file.write(self._read())
        self.is_spooled = self._has_ended

    def chunks(self, size: int) -> Iterator[tuple[bytes, bool]]:
        """What follows the spool, and whether it is the last. On a stop, half a line is dropped."""
        while not self._has_ended and not self.should_stop():
            if not self._is_ready(_POLL_SECONDS):
                continue
            parts, deadline = [self._read()], monotonic() + _GATHER_SECONDS
            while not self._has_ended and sum(map(len, parts)) < size and monotonic() < deadline:
                if not self._is_ready(_BURST_SECONDS * (len(parts[-1]) >= _BURST_BYTES)):
                    break
                parts.append(self._read())
            # Ctrl-C ends the writer too, perhaps within a line.
            if self._has_ended and self.should_stop():
                yield b"".join(parts[:-1]), False
            else:
                yield b"".join(parts), self._has_ended

    def _read(self) -> bytes:
        new = self._stream.read1(_READ_BYTES)
        self._has_ended = not new
        data = self._unfinished + new
        end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        if self._has_ended or len(data) > _READ_BYTES + end:
            end = len(data)
        self._unfinished = data[end:]
        return data[:end]

    def _is_ready(self, seconds: float) -> bool:
        with suppress(UnsupportedOperation):  # bytes in memory never keep one waiting
            return bool(select([self._stream], [], [], seconds)[0])
        return True
