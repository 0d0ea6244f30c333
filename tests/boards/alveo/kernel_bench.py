"""cocotb tests of the kernel's calls, faults and registers."""

from itertools import chain

import cocotb
import numpy as np

from arf_boards.alveo.interface import (
    ARGUMENTS,
    BEAT_BYTES,
    Fault,
    Operation,
    Report,
)
from arf_sim.model import Model
from boards.alveo.kernel_host import (
    AREA,
    AUTO_RESTART,
    BASE,
    CONTROL,
    ENABLE,
    GLOBAL_ENABLE,
    IDLE,
    ITEMS,
    LIMIT,
    PAGE,
    PENDING,
    SPEC,
    START,
    STREAM,
    UNMAPPED,
    Host,
    packed,
    pauses,
)


@cocotb.test(**LIMIT)
async def calls_of_any_length_give_the_models_results_and_state(dut):
    host, model, start = await Host(dut).start(), Model(SPEC), 0
    for length in (0, 1, 3, 0, 64, 1, 257, 1301, 7):
        await host.compare(model, STREAM.part(start, start + length))
        start += length
    image = await host.state()
    assert image.any() and ITEMS.state.first_difference(image, model.read_state()) is None
    assert max(host.bursts["ar"]) == max(host.bursts["aw"]) == PAGE // BEAT_BYTES

    await host.call(Operation.RESET)
    assert not (await host.state()).any()
    await host.state(image)
    await host.compare(model, STREAM.part(start, start + 201))


@cocotb.test(**LIMIT)
async def a_long_stall_of_the_writes_loses_nothing(dut):
    host, model = await Host(dut).start(), Model(SPEC)
    await host.compare(model, STREAM.part(0, 50))
    channel, words = host.slave.write_if.w_channel, ITEMS.state.split(model.read_state())["leaves"]
    channel.set_pause_generator(chain([True] * 6000, pauses(0)))
    repeats = 5000 // len(words)  # more replies than the queue holds
    replies = await host.replies(Operation.STATE, np.tile(ITEMS.pack_state_requests("leaves"), (repeats, 1)))
    np.testing.assert_array_equal(replies.view("<u4").ravel(), np.tile(words, repeats))


@cocotb.test(**LIMIT)
async def faults_are_reported_and_the_next_call_is_sound(dut):
    host, samples = await Host(dut).start(), STREAM.part(0, 99)
    last_beat = BASE + 3 * AREA - BEAT_BYTES
    assert (await host.call(Operation.SAMPLES, packed(samples), items=last_beat)).faults == Fault.READ
    assert (await host.call(Operation.SAMPLES, packed(samples), replies=UNMAPPED)).faults == Fault.WRITE
    assert (await host.call(2**16 + Operation.SAMPLES)).faults == Fault.OPERATION
    await host.call(Operation.RESET)
    await host.compare(Model(SPEC), samples)


@cocotb.test(**LIMIT)
async def the_registers_follow_ap_ctrl_hs(dut):
    host = await Host(dut).start()
    read, write = host.registers.read_dword, host.registers.write_dword
    assert await read(CONTROL) == IDLE
    for argument in ARGUMENTS:
        await host.registers.write(argument.offset, bytes([argument.offset]) * (argument.bits // 8))
    for argument in ARGUMENTS:
        await host.registers.write(argument.offset + 1, b"\0")
        expected = bytes([argument.offset, 0] + [argument.offset] * (argument.bits // 8 - 2))
        assert (await host.registers.read(argument.offset, argument.bits // 8)).data == expected

    await write(ENABLE, 1)
    await host.launch(Operation.SAMPLES, packed(STREAM.part(0, 99)))
    await write(CONTROL, 0)
    assert await read(CONTROL) == START
    await host.finish()
    assert [await read(CONTROL), await read(PENDING), dut.interrupt.value] == [IDLE, 1, 0]
    await write(GLOBAL_ENABLE, 1)
    assert [await read(PENDING), dut.interrupt.value] == [1, 1]
    await write(PENDING, 1)
    assert [await read(PENDING), dut.interrupt.value] == [0, 0]

    await host.launch(Operation.IDENTIFY, control=START | AUTO_RESTART)
    await host.finish()
    await write(CONTROL, 0)
    while not await read(CONTROL) & IDLE:
        pass
    assert Report.unpack(host.memory[host.at["report"] :]).previous == host.ticket
