"""A pseudo-terminal that stands for a serial port."""

import fcntl
import os
import struct
import sys
import tty
from contextlib import suppress
from pathlib import Path
from select import select

# Linux's `struct termios2`, which ends with the rate as a plain number.
_TCGETS2, _TERMIOS2 = 0x802C542A, struct.Struct("40xI")


class Terminal:
    """The device's end. Clients open `path`, a link that a later terminal can take over."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # Holding the clients' end open lets them come and go.
        self._device, self._client = os.openpty()
        tty.setraw(self._client)
        os.set_blocking(self._device, False)
        path.symlink_to(os.ttyname(self._client))

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        os.close(self._device)
        os.close(self._client)

    def baud(self) -> int | None:
        """The rate that the client has set, where the system tells."""
        if sys.platform == "linux":
            with suppress(OSError):
                return _TERMIOS2.unpack(fcntl.ioctl(self._client, _TCGETS2, bytes(_TERMIOS2.size)))[0]
        return None

    def read(self, wait: float) -> bytes:
        return os.read(self._device, 4096) if select([self._device], [], [], wait)[0] else b""

    def write(self, data: bytes) -> None:
        """Like a real bridge, it drops what the client leaves no room for."""
        with suppress(BlockingIOError):
            os.write(self._device, data)
