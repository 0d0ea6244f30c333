"""A card with the kernel loaded. Every call into pyxrt is here."""

import ctypes
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arf_boards.alveo.interface import KERNEL, arguments
from arf_hdl.errors import ArfError
from arf_hdl.state.banks import MOST_BANKS

RESET_ADVICE = "reset the card with `xrt-smi reset` or `xbutil reset`"
_ADDRESS = re.compile(r"([0-9a-f]{4}:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]", re.IGNORECASE)
_PLACES = {argument.name: place for place, argument in enumerate(arguments(MOST_BANKS))}


class Unfinished(ArfError):
    """The kernel is still at work."""


def card_number_or_address(device: int | str) -> int | str:
    text = str(device)
    if re.fullmatch(r"[0-9]{1,4}", text):
        return int(text)
    if not _ADDRESS.fullmatch(text):
        raise ArfError(f"{device!r} names no card; give its number from 0, or an address like 0000:3b:00.1")
    return text


class Runtime:
    """Holds the kernel for this process alone, for as long as it or any of its runs is referred to."""

    def __init__(self, xclbin: Path, device: int | str) -> None:
        self.name = f"card {device}"
        self._xrt = xrt = _import_pyxrt()
        with _explained(
            f"cannot open {self.name}", "list the cards with `xrt-smi examine` or `xbutil examine`"
        ):
            self._device = xrt.device(device)
        # `hw_context` is newer, but only the latest pyxrt offers exclusive access through it.
        with _explained(
            f"cannot load {xclbin}", f"check that it is for {self.name}, and that the card is free"
        ):
            uuid = self._device.load_xclbin(os.fspath(xclbin))
        with _explained(
            f"cannot take {KERNEL} on {self.name}", "stop its other user, or name the right xclbin"
        ):
            self._kernel = xrt.kernel(self._device, uuid, KERNEL, xrt.kernel.cu_access_mode.exclusive)

    def allocate(self, argument: str, size: int) -> Any:
        """A buffer in the bank that the argument is connected to."""
        with _explained(f"cannot allocate {size:,} bytes on {self.name}", "stop the card's other users"):
            bank = self._kernel.group_id(_PLACES[argument])
            return self._xrt.bo(self._device, size, self._xrt.bo.flags.normal, bank)

    def send(self, buffer: Any, contents: NDArray[np.uint8]) -> None:
        if contents.size:
            with _explained(f"cannot write to {self.name}"):
                buffer.write(np.ascontiguousarray(contents), 0)  # pyxrt ignores strides
                buffer.sync(self._xrt.xclBOSyncDirection.XCL_BO_SYNC_BO_TO_DEVICE, contents.size, 0)

    def fetch(self, buffer: Any, size: int) -> NDArray[np.uint8]:
        if not size:
            return np.empty(0, np.uint8)
        with _explained(f"cannot read from {self.name}"):
            buffer.sync(self._xrt.xclBOSyncDirection.XCL_BO_SYNC_BO_FROM_DEVICE, size, 0)
            return np.frombuffer(buffer.read(size, 0), np.uint8)

    def start(self, values: Mapping[str, Any]) -> Any:
        """Numbers must be below 2**31. Calling the kernel itself would hide an argument that it refused."""
        with _explained(f"cannot start the kernel on {self.name}"):
            run = self._xrt.run(self._kernel)
            for name, value in values.items():
                run.set_arg(_PLACES[name], value)
            run.start()
        return run

    @staticmethod
    def abandon(*handles: Any) -> None:
        """Keeps them past Python's exit, since XRT aborts a process that destroys an unfinished run."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(handles))

    def wait(self, run: Any, seconds: float) -> None:
        states = self._xrt.ert_cmd_state
        with _explained(f"lost the kernel on {self.name}"):
            state = run.wait(ceil(1000 * seconds))
        if state == states.ERT_CMD_STATE_TIMEOUT:
            raise Unfinished(f"the kernel on {self.name} did not finish in {seconds:g} s; {RESET_ADVICE}")
        if state != states.ERT_CMD_STATE_COMPLETED:
            raise ArfError(f"the kernel on {self.name} ended in {state.name}; {RESET_ADVICE}")


def _import_pyxrt() -> Any:
    try:
        return import_module("pyxrt")
    except ImportError as error:
        raise ArfError(
            f"cannot import pyxrt: {error}\n"
            "Install XRT, source /opt/xilinx/xrt/setup.sh, and use the Python version that XRT was built for."
        ) from None


@contextmanager
def _explained(failure: str, remedy: str = RESET_ADVICE) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, IndexError, MemoryError) as error:  # what C++ exceptions become
        raise ArfError(f"{failure}: {' '.join(str(error).split())}; {remedy}") from None
