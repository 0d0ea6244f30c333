"""A host for the kernel's cocotb tests: cocotbext-axi's memory and register master. Every channel stalls."""

import logging
import os
from itertools import count
from random import Random

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AddressSpace, AxiBus, AxiLiteBus, AxiLiteMaster, AxiSlave, MemoryRegion

from arf_boards.alveo.interface import (
    BEAT_BYTES,
    Items,
    Operation,
    Report,
    arguments,
    slot_bytes,
)
from arf_hdl.geometry import Geometry
from arf_hdl.samples import Samples
from arf_hdl.spec import Spec

SPEC = Spec.load(os.environ["SPEC_FILE"])
STREAM = Samples(**np.load(os.environ["SAMPLES_FILE"]))
ITEMS = Items(Geometry(SPEC))
PAGE, AREA = 4096, 2**20
BASE, UNMAPPED = 2**40 - PAGE, 0x1000  # buffers cross a carry into the upper half of the address
START, DONE, IDLE, AUTO_RESTART = 1, 2, 4, 128  # the offsets and bits below are AMD's
CONTROL, GLOBAL_ENABLE, ENABLE, PENDING = 0x00, 0x04, 0x08, 0x0C
LIMIT = {"timeout_time": 2, "timeout_unit": "ms"}


def pauses(seed):
    random = Random(seed)
    while True:
        yield from [random.random() < 0.3] * random.choice((1, 1, 1, 2, 5, 40))


class Host:
    def __init__(self, dut):
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        self.dut, self.random, self.tickets, self.bursts = dut, Random(0), count(1), {"ar": [], "aw": []}
        self.pointers = {}
        self.memory, space = MemoryRegion(3 * AREA), AddressSpace()
        space.register_region(self.memory, BASE)
        self.clocking = clocking = {"clock": dut.ap_clk, "reset": dut.ap_rst_n, "reset_active_level": False}
        self.slave = AxiSlave(AxiBus.from_prefix(dut, "m_axi_gmem"), target=space, **clocking)
        self.registers = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi_control"), **clocking)
        self._seeds = count()
        self.stall(self.slave)
        self.stall(self.registers)

    def stall(self, port):
        for side, names in ((port.read_if, ("ar", "r")), (port.write_if, ("aw", "w", "b"))):
            for name in names:
                getattr(side, f"{name}_channel").set_pause_generator(pauses(next(self._seeds)))

    async def start(self):
        self.dut.ap_rst_n.value = 0
        Clock(self.dut.ap_clk, 5, "ns").start(start_high=False)
        await ClockCycles(self.dut.ap_clk, 4)
        self.dut.ap_rst_n.value = 1
        cocotb.start_soon(self.watch("m_axi_gmem", BEAT_BYTES, self.bursts))
        return self

    async def watch(self, port, beat_bytes, bursts):
        """A payload holds until it is taken, and no burst crosses a page."""
        payloads = {"ar": ("addr", "len"), "aw": ("addr", "len"), "w": ("data", "last")}
        pins = {
            channel: [getattr(self.dut, f"{port}_{channel}{name}") for name in ("valid", "ready", *names)]
            for channel, names in payloads.items()
        }
        held = dict.fromkeys(pins)
        while True:
            await RisingEdge(self.dut.ap_clk)
            for channel, (valid, ready, *signals) in pins.items():
                payload = [int(signal.value) for signal in signals] if valid.value else None
                assert held[channel] in (None, payload), f"{channel} changed before it was taken"
                held[channel] = None if ready.value else payload
                if payload and ready.value and channel in bursts:
                    address, last = payload
                    assert address % PAGE + (last + 1) * beat_bytes <= PAGE, "a burst crosses 4 KiB"
                    bursts[channel].append(last + 1)

    async def launch(self, operation, beats=(), control=START, **pointers):
        """Buffers begin anywhere in a page, and hold ones wherever the kernel has no business."""
        self.memory[:] = b"\xff" * (3 * AREA)
        names = ("items", "replies", "report")
        self.at = {name: n * AREA + BEAT_BYTES * self.random.randrange(64) for n, name in enumerate(names)}
        if len(beats):
            slots = np.pad(beats, [(0, 0), (0, slot_bytes(ITEMS.formats[operation][0]) - beats.shape[1])])
            self.memory[self.at["items"] : self.at["items"] + slots.size] = slots.tobytes()
        self.ticket = next(self.tickets)
        values = {"operation": int(operation), "count": len(beats), "ticket": self.ticket}
        values |= {name: BASE + offset for name, offset in self.at.items()} | self.pointers | pointers
        for argument in arguments(SPEC.hardware.statistics_banks):
            await self.registers.write(
                argument.offset, values[argument.name].to_bytes(argument.bits // 8, "little")
            )
        await self.registers.write_dword(CONTROL, control)

    async def finish(self):
        while not await self.registers.read_dword(CONTROL) & DONE:
            await ClockCycles(self.dut.ap_clk, 20)
        report = Report.unpack(self.memory[self.at["report"] : self.at["report"] + BEAT_BYTES])
        assert report.ticket == self.ticket
        return report

    async def call(self, operation, beats=(), **pointers):
        await self.launch(operation, beats, **pointers)
        return await self.finish()

    async def replies(self, operation, beats):
        report = await self.call(operation, beats)
        assert (report.faults, report.previous) == (0, self.ticket - 1)
        slot, start = slot_bytes(ITEMS.formats[operation][1]), self.at["replies"]
        end = start + -(-report.replies * slot // BEAT_BYTES) * BEAT_BYTES
        assert set(self.memory[AREA:start] + self.memory[end : 2 * AREA]) == {0xFF}, "a stray write"
        return np.frombuffer(self.memory[start : start + report.replies * slot], np.uint8).reshape(-1, slot)

    async def compare(self, model, samples):
        results, _ = ITEMS.unpack_results(await self.replies(Operation.SAMPLES, packed(samples)))
        for found, expected in zip(results, model.process(samples), strict=True):
            np.testing.assert_array_equal(found, expected)

    async def state(self, image=None):
        regions = dict.fromkeys(ITEMS.state.regions) if image is None else ITEMS.state.split(image)
        requests = np.concatenate([ITEMS.pack_state_requests(*region) for region in regions.items()])
        return (await self.replies(Operation.STATE, requests)).view("<u4").ravel()


def packed(samples):
    return ITEMS.pack_samples(samples, np.zeros(len(samples.modes), np.uint8))
