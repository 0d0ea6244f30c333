"""A cocotb bench in which the generated C driver, compiled, works the simulated control block."""

import ctypes
import os
from ctypes import CFUNCTYPE, byref, c_size_t, c_uint32, c_void_p
from itertools import cycle
from pathlib import Path

import cocotb
import numpy as np
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiResp, AxiStreamBus, AxiStreamSink, AxiStreamSource

from arf_fpga.checkpoint import Checkpoint
from arf_fpga.integration.vectors import make_vectors
from arf_hdl.control_registers import Control, Register
from arf_hdl.samples import Samples
from arf_hdl.state.counters import Activity
from arf_hdl.wire import Wire
from arf_sim.model import Model
from host.integration.register_bus import start_bus

OK = 0
READ, WRITE = CFUNCTYPE(c_uint32, c_void_p, c_uint32), CFUNCTYPE(None, c_void_p, c_uint32, c_uint32)


class Bus(ctypes.Structure):
    _fields_ = (("read", READ), ("write", WRITE), ("context", c_void_p))


class Processor:
    def __init__(self, axi):
        self.axi = axi
        self.axi.write_if.w_channel.set_pause_generator(cycle([0, 0, 1]))
        self._library = ctypes.CDLL(os.environ["LIBRARY"])
        self._responses = set()
        self._bus = Bus(READ(resume(self._read)), WRITE(resume(self._write)), None)

    async def _read(self, _, offset):
        reply = await self.axi.read(offset, 4)
        self._responses.add(reply.resp)
        return int.from_bytes(reply.data, "little")

    async def _write(self, _, offset, value):
        self._responses.add((await self.axi.write(offset, value.to_bytes(4, "little"))).resp)

    async def call(self, function, *arguments):
        def blocking():
            return getattr(self._library, f"pump_{function}")(byref(self._bus), *arguments)

        returned = await bridge(blocking)()
        assert self._responses == {AxiResp.OKAY}
        return returned


async def start(dut):
    return Processor(await start_bus(dut))


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def the_c_driver_loads_a_forest_which_goes_on_as_the_model_does(dut):
    saved = Checkpoint.load(Path(os.environ["CHECKPOINT"]))
    model = Model(saved.spec)
    model.write_state(saved.state)
    wire = Wire(model.geometry)
    samples = Samples(*(array[:60] for array in make_vectors(saved.spec).samples))
    expected = model.process(samples)

    processor = await start(dut)
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.aclk)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.aclk)
    loading = cocotb.start_soon(processor.call("load_state"))
    await ClockCycles(dut.aclk, 600)
    assert not loading.done()
    for beat in wire.pack_samples(samples, np.zeros(60, np.uint8)):  # these must wait for the whole state
        await source.send(beat.tobytes())
    assert await loading == OK
    beats = np.array([list((await sink.recv()).tdata) for _ in expected.classes], np.uint8)
    np.testing.assert_array_equal(wire.unpack_results(beats)[0].scores, expected.scores)
    await source.wait()

    image = np.zeros_like(saved.state)
    assert await processor.call("read_state", image.ctypes, c_size_t(len(image))) == OK
    assert wire.state.first_difference(image, model.read_state()) is None
    warnings, drifts = c_uint32(), c_uint32()
    await processor.call("drift_counts", byref(warnings), byref(drifts))
    assert (warnings.value, drifts.value) == model.drift_counts() != (0, 0)
    assert 2 * 60 <= await processor.call("cycles", Activity.VISITS) <= 4 * 60
    assert await processor.call("cycles", Activity.BACK_PRESSURE) == 0
    assert await processor.axi.read_dwords(Register.SAMPLES, 2) == [60, len(beats)]

    await processor.call("hold", True)
    assert await processor.call("reset") == OK
    assert await processor.axi.read_dword(Register.CONTROL) == Control.HOLD
    assert await processor.axi.read_dwords(Register.SAMPLES, 2) == [0, 0]
    assert await processor.call("cycles", Activity.VISITS) == 0
    await processor.call("drift_counts", byref(warnings), byref(drifts))
    assert (warnings.value, drifts.value) == (0, 0)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def wrong_accesses_are_errors_and_change_nothing(dut):
    axi = (await start(dut)).axi
    assert await axi.read_dword(Register.STATUS) == 0
    await axi.write_dword(Register.STATE_DATA, 5)  # the clock; this waits for the end of the reset
    assert await axi.read_dword(Register.STATUS) == 1
    for address in (Register.MAGIC, Register.SAMPLES, Register.CYCLES, 0x38, 0xFC):
        assert (await axi.write(address, b"\xff" * 4)).resp == AxiResp.SLVERR
    assert (await axi.write(Register.STATE_DATA, b"\x07")).resp == AxiResp.SLVERR
    assert (await axi.read(Register.CYCLES + 4 * len(Activity), 4)).resp == AxiResp.SLVERR
    assert (await axi.write(Register.CONTROL + 1, b"\xff")).resp == AxiResp.OKAY
    assert await axi.read_dword(Register.CONTROL) == 0
    assert await axi.read_dword(Register.STATE_DATA) == 5
