"""cocotb tests of the whole core. `test_cocotb.py` runs them."""

import os
from random import Random

import cocotb
import numpy as np
from cocotb.handle import ArrayObject, HierarchyObject
from cocotb.triggers import ClockCycles, RisingEdge, Timer

from arf_hdl.samples import Mode
from arf_hdl.spec import Spec
from arf_sim.bench.scoreboard import Scoreboard
from arf_sim.model import Event, Model
from sim.core.scenario import CLASSES, drifting_stream, part


def scoreboard(dut, pauses):
    return Scoreboard(dut, Spec.from_toml(os.environ["SPEC"]), pauses)


@cocotb.test()
async def verilator_every_path_under_stalls(dut):
    board = scoreboard(dut, pauses=0.3)
    await board.reset()
    samples = drifting_stream(13000)
    for start in range(0, 13000, 3250):
        await board.process(part(samples, start, start + 3250))
        await board.check_state()

    events = board.model.event_counts()
    with_background, without = {Event.PROMOTION, Event.EXPIRY}, {Event.RESTART, Event.CANCELLED_SPLIT}
    impossible = without if board.spec.learner.background else with_background
    assert {event for event in Event if not events[event]} == impossible
    assert min(board.model.drift_counts()) > 0


@cocotb.test()
async def verilator_reset_in_mid_stream(dut):
    board = scoreboard(dut, pauses=0.3)
    samples = drifting_stream(600, seed=1)
    for clocks in (1500, 2345):
        await board.reset()
        running = cocotb.start_soon(board.process(samples))
        await ClockCycles(dut.aclk, clocks)
        assert not running.done()
        running.cancel()
        # Leave the core full and stalled.
        dut.s_axis_tvalid.value, dut.m_axis_tready.value = 1, 0
        await ClockCycles(dut.aclk, 300 if clocks == 1500 else 3)
        assert clocks != 1500 or (dut.m_axis_tvalid.value and not dut.s_axis_tready.value)
    await board.reset()
    await board.check_state()
    assert not board.model.read_state().any()
    await board.process(samples)
    await board.check_state()


@cocotb.test()
async def verilator_continues_from_a_state_with_pending_decisions(dut):
    board = scoreboard(dut, pauses=0.2)
    await board.reset()
    samples, trained = drifting_stream(4000), Model(board.spec)
    for cut in range(3500):
        trained.process(part(samples, cut, cut + 1))
        if trained.state.schedule["pending"].any() and trained.state.verdicts["action"].any():
            break
    else:
        raise AssertionError("no moment had both a split and a verdict pending")
    await board.write_state(trained.read_state())
    await board.process(part(samples, cut + 1, cut + 500))
    await board.check_state()


@cocotb.test()
async def verilator_state_reads_between_samples_change_nothing(dut):
    board = scoreboard(dut, pauses=0.5)
    await board.reset()
    running = cocotb.start_soon(board.process(drifting_stream(500, seed=2)))
    clocks = []
    request = int.from_bytes(board.layouts.wire.pack_state_requests("clock").tobytes(), "little")
    while not running.done():
        clocks += [now async for (now,) in board.state.exchange([(request,)], 1)]
        await ClockCycles(dut.aclk, 50 * board.layouts.timing.step_clocks)
    assert clocks == sorted(clocks) and len(set(clocks)) > 10
    await board.check_state()


@cocotb.test()
async def verilator_does_not_learn_a_label_that_names_no_class(dut):
    board = scoreboard(dut, pauses=0)
    await board.reset()
    beat = int(Mode.PREDICT | Mode.LEARN) | CLASSES << len(Mode)
    assert len([result async for result in board.samples.exchange([(beat, 0)] * 3, 3)]) == 3
    await board.check_state()


def memories(scope):
    for child in scope:
        if isinstance(child, HierarchyObject):
            yield from memories(child)
        elif isinstance(child, ArrayObject) and not child[0].value.is_resolvable:
            yield child


async def watch_outputs(dut):
    outputs = [dut.s_axis_tready, dut.s_state_tready, dut.m_axis_tlast]
    outputs += [
        getattr(dut, f"m_{name}_t{signal}") for name in ("axis", "state") for signal in ("data", "valid")
    ]
    while True:
        await RisingEdge(dut.aclk)
        assert [output._name for output in outputs if not output.value.is_resolvable] == []


@cocotb.test()
async def icarus_no_output_is_ever_unknown(dut):
    board = scoreboard(dut, pauses=0.2)
    await Timer(1, "ns")
    if os.environ["MEMORIES"] == "random":
        random, found = Random(0), list(memories(dut))
        assert len(found) > 15
        for word in (word for memory in found for word in memory):
            word.value = random.getrandbits(len(word))
    cocotb.start_soon(watch_outputs(dut))
    await board.reset()
    await board.process(drifting_stream(200))
    assert board.model.event_counts()[Event.SPLIT] and np.any(board.classes)
    await board.check_state()
