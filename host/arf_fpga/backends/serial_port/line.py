"""A serial port that carries frames."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial
from serial.tools.list_ports import comports

from arf_fpga.backends.serial_port.frames import END, Frame, FrameReader
from arf_hdl.errors import ArfError

_READ_SECONDS = 0.01


class LineLost(ArfError):
    """The port failed while it was open, as when its cable is pulled."""


def port_advice() -> str:
    ports = sorted(port.device for port in comports() if port.vid is not None)
    if ports:
        return f"the USB ports here are {', '.join(ports)}"
    return "no USB serial port is plugged in, but `arf-fpga virtual-board` makes one"


class Line:
    """Holds the port's lock while it is open, which keeps a second client out. `heard` counts bytes read."""

    def __init__(self, name: str, baud: int, write_timeout: float) -> None:
        self.name, self.heard = name, 0
        self._reader = FrameReader()
        self._port = serial.Serial(
            baudrate=baud, timeout=_READ_SECONDS, write_timeout=write_timeout, exclusive=True
        )
        self._port.port = name

    @property
    def is_open(self) -> bool:
        return self._port.is_open

    @property
    def baud(self) -> int:
        return self._port.baudrate

    def open(self) -> None:
        self._reader = FrameReader()
        try:
            self._port.open()
        except OSError as error:
            raise ArfError(self._why_not(error)) from None
        except (ValueError, OverflowError, NotImplementedError):
            raise ArfError(f"{self.name} cannot run at {self.baud:,} baud; choose another --baud") from None
        # An FTDI bridge then holds bytes back for 1 ms instead of 16. Only Linux has this, for some ports.
        with suppress(AttributeError, NotImplementedError, ValueError):
            self._port.set_low_latency_mode(True)

    def close(self) -> None:
        with suppress(OSError):
            self._port.close()

    def try_baud(self, baud: int) -> bool:
        """Changes the rate, and says whether the port took it."""
        if (before := self.baud) == baud:
            return True
        with self._watching():
            try:
                self._port.baudrate = baud
            except (ValueError, NotImplementedError):
                self._port.baudrate = before
        return self.baud == baud

    def send(self, *frames: Frame) -> None:
        """The first flag ends whatever noise or an earlier client left unfinished."""
        with self._watching():
            self._port.write(END + b"".join(frame.encode() for frame in frames))

    def receive(self) -> list[Frame | None]:
        """What has come, after a short wait if nothing has. None is a damaged frame."""
        with self._watching():
            data = self._port.read(self._port.in_waiting or 1)
        self.heard += len(data)
        return self._reader.feed(data)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            self.close()
            raise LineLost(f"{self.name} stopped working; check the cable and the board's power") from None

    def _why_not(self, error: OSError) -> str:
        if error.errno == errno.ENOENT:
            return f"there is no port {self.name}; {port_advice()}"
        if error.errno in (errno.EACCES, errno.EPERM):
            return f"no permission to open {self.name}; join the group that owns it, usually dialout"
        if error.errno in (errno.EAGAIN, errno.EBUSY):
            return f"{self.name} is in use; close the other run, Forest or terminal that has it open"
        cause = os.strerror(error.errno) if error.errno else error
        return f"cannot use {self.name} as a serial port ({cause}); {port_advice()}"
