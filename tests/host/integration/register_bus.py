"""Starts a generated AXI4-Lite block under cocotb."""

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiLiteBus, AxiLiteMaster


async def start_bus(dut):
    for signal in ("s_axis_tvalid", "s_axi_awvalid", "s_axi_wvalid", "s_axi_arvalid", "aresetn"):
        getattr(dut, signal).value = 0
    Clock(dut.aclk, 10, "ns").start()
    await ClockCycles(dut.aclk, 2)
    dut.aresetn.value = 1
    return AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi"), dut.aclk)
