"""A forest behind a UART: the wire protocol, and the board's end of it."""

from arf_boards.link.protocol import DEFAULT_BAUD, DEFAULT_BUFFER_BYTES
from arf_boards.link.serial_core import SERIAL_TOP, STATUS, SerialCore, serial_key, serial_verilog

__all__ = [
    "DEFAULT_BAUD",
    "DEFAULT_BUFFER_BYTES",
    "SERIAL_TOP",
    "STATUS",
    "SerialCore",
    "serial_key",
    "serial_verilog",
]
