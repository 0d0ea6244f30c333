"""cocotb tests of a kernel whose statistics are in cocotbext-axi's memories. Every channel stalls."""

import cocotb
import numpy as np
from cocotbext.axi import AddressSpace, AxiBus, AxiSlave, MemoryRegion

from arf_boards.alveo.interface import Fault, Operation
from arf_hdl.state.banks import BEAT_BYTES, Banks, bank_port
from arf_sim.model import Event, Model
from boards.alveo.kernel_host import ITEMS, LIMIT, PAGE, SPEC, STREAM, UNMAPPED, Host, packed

BANKS = Banks(ITEMS.geometry)


async def start(dut):
    """Each bank has just the room that it is said to need, and begins full of noise."""
    host = Host(dut)
    host.bank_bursts = [{"ar": [], "aw": []} for _ in range(BANKS.count)]
    for number in range(BANKS.count):
        memory, space, base = MemoryRegion(BANKS.bank_bytes), AddressSpace(), (number + 1 << 32) - PAGE
        memory[:] = host.random.randbytes(BANKS.bank_bytes)
        space.register_region(memory, base)
        host.stall(AxiSlave(AxiBus.from_prefix(dut, bank_port(number)), target=space, **host.clocking))
        host.pointers[f"statistics{number}"] = base
    await host.start()
    for number, bursts in enumerate(host.bank_bursts):
        cocotb.start_soon(host.watch(bank_port(number), BEAT_BYTES, bursts))
    return host


async def statistics(host):
    return (await host.replies(Operation.STATE, ITEMS.pack_state_requests("statistics"))).view("<u4").ravel()


@cocotb.test(**LIMIT)
async def calls_give_the_models_results_and_counters(dut):
    host, model, first = await start(dut), Model(SPEC), 0
    for length in (0, 1, 3, 601):
        await host.compare(model, STREAM.part(first, first + length))
        first += length
    assert model.event_counts()[Event.SPLIT]
    assert all(set(lengths) == {BANKS.beats} for bursts in host.bank_bursts for lengths in bursts.values())
    np.testing.assert_array_equal(await statistics(host), ITEMS.state.split(model.read_state())["statistics"])

    await host.call(Operation.RESET)
    assert not (await statistics(host)).any()


@cocotb.test(**LIMIT)
async def a_bus_error_is_reported_until_the_forest_is_reset(dut):
    host, samples = await start(dut), STREAM.part(0, 60)
    assert (
        await host.call(Operation.SAMPLES, packed(samples), statistics1=UNMAPPED)
    ).faults == Fault.STATISTICS
    assert (await host.call(Operation.SAMPLES)).faults == Fault.STATISTICS
    assert (await host.call(Operation.RESET)).faults == 0
    await host.compare(Model(SPEC), samples)
