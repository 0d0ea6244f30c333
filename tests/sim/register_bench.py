"""The cocotb module that test_cocotb_runner.py runs."""

import os

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles


@cocotb.test()
async def adds_one(dut):
    print("chatter that must stay in the log")
    Clock(dut.clk, 10, "ns").start()
    dut.value.value = 41
    await ClockCycles(dut.clk, 3)
    assert dut.successor.value == int(os.environ["EXPECTED"]), "wrong successor"
    assert hasattr(dut, "memory") == cocotb.SIM_NAME.startswith("Icarus")
