"""Stands in for pyxrt, with a simulated card behind it.

It has the part of XRT's src/python/pybind11/src/pyxrt.cpp that the driver may use, with the same signatures:
positional only, and as strict about types. Like XRT, it knows the kernel only by its description, and here an
xclbin is just that kernel.xml.
"""

import weakref
from enum import Enum
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from host.backends.xrt.card import BASE, READ, WRITE, bank_base

__all__ = ["bo", "device", "ert_cmd_state", "kernel", "run", "uuid", "xclBOSyncDirection"]

CLOCKS_A_MILLISECOND = 1000
PAGE, BEAT, START, DONE, FIRST_ARGUMENT = 4096, 64, 1, 2, 0x10
GROUPS = ["s_axi_control", "m_axi_gmem", *(f"m_axi_stats{number}" for number in range(4))]
BUFFERS = GROUPS.index("m_axi_gmem")

xclBOSyncDirection = Enum("xclBOSyncDirection", "XCL_BO_SYNC_BO_TO_DEVICE XCL_BO_SYNC_BO_FROM_DEVICE")
ert_cmd_state = Enum(
    "ert_cmd_state", [f"ERT_CMD_STATE_{state}" for state in ("NEW", "COMPLETED", "ERROR", "ABORT", "TIMEOUT")]
)


class Machine:
    """A computer with one card, and the means to make it misbehave."""

    address = "0000:3b:00.1"

    def __init__(self, card):
        self.card, self.loaded, self.log = card, None, []
        self.buffers, self.kernels = weakref.WeakSet(), weakref.WeakSet()
        self.unmapped = set()  # the arguments whose buffers the kernel cannot reach
        self.verdict = None  # what XRT says of every run, in place of the truth
        self.busy = []  # the buffers of the run that is under way


machine = None


def _require(*pairs):
    if not all(isinstance(value, kind) and not (kind is int and value < 0) for value, kind in pairs):
        raise TypeError("incompatible function arguments")


class uuid:
    def __init__(self, text, /):
        self._description = text


class device:
    def __init__(self, index_or_bdf, /):
        _require((index_or_bdf, str if isinstance(index_or_bdf, str) else int))
        if index_or_bdf not in (0, machine.address):
            raise RuntimeError(f"Could not open device with index '{index_or_bdf}'")

    def load_xclbin(self, path, /):
        _require((path, str))
        description = Path(path).read_text()
        if not description.startswith("<?xml"):
            raise RuntimeError("Invalid xclbin")
        if description != machine.loaded:
            machine.loaded = description
            machine.card.reset()
        return uuid(description)


class kernel:
    cu_access_mode = Enum("cu_access_mode", "exclusive shared none")

    def __init__(self, card, identifier, name, mode=cu_access_mode.shared, /):
        _require((card, device), (identifier, uuid), (name, str), (mode, kernel.cu_access_mode))
        root = ElementTree.fromstring(identifier._description.encode())
        self._arguments = {
            int(arg.get("id")): arg for arg in root.iterfind(f"kernel[@name='{name}']/args/arg")
        }
        self._exclusive = mode == kernel.cu_access_mode.exclusive
        if not self._arguments:
            raise RuntimeError(f"No such kernel '{name}'")
        if any(self._exclusive or other._exclusive for other in machine.kernels):
            raise RuntimeError("failed to open cu context: Invalid argument")
        machine.kernels.add(self)

    def group_id(self, argument, /):
        _require((argument, int))
        return GROUPS.index(self._arguments[argument].get("port")) or -1


class bo:
    flags = Enum("flags", "normal cacheable device_only host_only p2p svm")

    def __init__(self, card, size, flags, group, /):
        _require((card, device), (size, int), (flags, bo.flags), (group, int))
        self._group = group
        if group != BUFFERS:  # a bank of statistics, which the host has no business in
            self._offset = bank_base(group - BUFFERS - 1) - BASE
            return
        self._size, self._host = size, np.zeros(-(-size // PAGE) * PAGE, np.uint8)
        self._offset = max((other._offset + len(other._host) for other in machine.buffers), default=0)
        if self._offset + size > machine.card.memory_bytes:
            raise MemoryError("std::bad_alloc")
        machine.buffers.add(self)

    def write(self, buffer, seek, /):
        _require((seek, int))
        assert memoryview(buffer).c_contiguous, "pyxrt would ignore the strides"
        contents = np.frombuffer(buffer, np.uint8)
        self._host[self._span(len(contents), seek)] = contents

    def read(self, size, skip, /):
        _require((size, int), (skip, int))
        return self._host[self._span(size, skip)].astype(np.int8)

    def sync(self, direction, size, offset, /):
        _require((direction, xclBOSyncDirection), (size, int), (offset, int))
        assert size and self._offset not in machine.busy, "an empty transfer, or one that races the kernel"
        span = self._span(size, offset)
        beats = np.zeros(-(-span.stop // BEAT) * BEAT, np.uint8)
        if direction == xclBOSyncDirection.XCL_BO_SYNC_BO_TO_DEVICE:
            beats[:] = 0xFF  # what was not sent must not be relied on
            beats[span] = self._host[span]
            machine.card.memory(WRITE, self._offset, beats)
            machine.log.append("send")
        else:
            self._host[span] = machine.card.memory(READ, self._offset, beats)[span]
            machine.log.append("fetch")

    def _span(self, size, offset):
        if offset + size > self._size:
            raise RuntimeError("attempting to access past buffer size")
        return slice(offset, offset + size)


class run:
    def __init__(self, of, /):
        _require((of, kernel))
        self._kernel, self._buffers, self._words, self._state = of, [], {}, ert_cmd_state.ERT_CMD_STATE_NEW

    def set_arg(self, index, value, /):
        argument = self._kernel._arguments[index]
        if argument.get("addressQualifier") == "1":
            _require((value, bo))
            assert value._group == self._kernel.group_id(index), "a buffer in another bank"
            self._buffers.append(value)
            value = value._offset + (0 if argument.get("name") in machine.unmapped else BASE)
        elif not (isinstance(value, int) and -(2**31) <= value < 2**31):
            raise TypeError("incompatible function arguments")
        for byte in range(0, int(argument.get("size"), 16), 4):
            self._words[int(argument.get("offset"), 16) + byte] = value >> 8 * byte & 0xFFFFFFFF

    def start(self, /):
        assert not machine.busy, "the kernel is still at work"
        addresses = range(FIRST_ARGUMENT, max(self._words) + 4, 4)
        words = [self._words.get(address, 0) for address in addresses]
        machine.card.registers(WRITE, [*addresses, 0], [*words, START])
        machine.busy = [buffer._offset for buffer in self._buffers]
        machine.log.append("start")

    def wait(self, timeout_ms=0, /):
        _require((timeout_ms, int))
        assert 0 < timeout_ms < 2**32, "0 would wait for ever"
        end = machine.card.cycles + timeout_ms * CLOCKS_A_MILLISECOND
        while self._state != ert_cmd_state.ERT_CMD_STATE_COMPLETED:
            if machine.card.cycles > end:
                return ert_cmd_state.ERT_CMD_STATE_TIMEOUT
            if (machine.card.registers(READ, [0] * 32) & DONE).any():
                self._state, machine.busy = ert_cmd_state.ERT_CMD_STATE_COMPLETED, []
        machine.log.append("done")
        return machine.verdict or self._state
