"""A cocotb bench of the control block, on a core whose statistics are external."""

import cocotb
import numpy as np
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiBus, AxiRam, AxiStreamBus, AxiStreamSource

from arf_fpga.integration.vectors import make_vectors
from arf_hdl.control_registers import Control, Register
from arf_hdl.geometry import Geometry
from arf_hdl.wire import Wire
from host.integration.cores import EXTERNAL
from host.integration.register_bus import start_bus


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_reset_waits_for_the_memory_and_holds_samples_back(dut):
    dut.stats_base0.value, dut.m_axis_tready.value = 0, 1
    axi = await start_bus(dut)
    await ClockCycles(dut.aclk, 2)
    ram = AxiRam(AxiBus.from_prefix(dut, "m_axi_stats0"), dut.aclk, size=2**12)
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.aclk)
    ram.write_if.b_channel.pause = True
    vectors = make_vectors(EXTERNAL)
    for beat in Wire(Geometry(EXTERNAL)).pack_samples(vectors.samples, np.zeros_like(vectors.tags)):
        await source.send(beat.tobytes())
    await RisingEdge(dut.m_axi_stats0_awvalid)

    resetting = cocotb.start_soon(axi.write_dword(Register.CONTROL, Control.RESET | Control.HOLD))
    await ClockCycles(dut.aclk, 20)
    unsent = source.count()
    await ClockCycles(dut.aclk, 400)
    assert not resetting.done() and source.count() == unsent > 0
    ram.write_if.b_channel.pause = False
    await resetting
    assert ram.write_if.b_channel.idle() and await axi.read_dword(Register.SAMPLES) == 0
