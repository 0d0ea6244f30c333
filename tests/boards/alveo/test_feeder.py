from random import Random

import pytest
from amaranth import Module
from amaranth.lib import data, wiring
from amaranth.sim import Simulator

from arf_boards.alveo.feeder import Feeder
from arf_boards.alveo.interface import BEAT_BYTES, slot_bytes


@pytest.mark.parametrize("bits", [7, 200, 512, 513, 1100])
@pytest.mark.parametrize("count", [0, 1, 67])
def test_a_feeder_returns_items_of_any_width_that_are_echoed(bits, count):
    widths, layout, random = {"data": bits}, data.StructLayout({"data": bits}), Random(0)
    m = Module()
    m.submodules.feeder = feeder = Feeder((widths, widths), layout, layout)
    wiring.connect(m, feeder.items, feeder.replies)
    buffer = b"".join(random.getrandbits(bits).to_bytes(slot_bytes(widths), "little") for _ in range(count))
    chunks = [buffer[start : start + BEAT_BYTES] for start in range(0, len(buffer), BEAT_BYTES)]
    written = []

    async def drive(ctx):
        beats = [int.from_bytes(chunk.ljust(BEAT_BYTES, b"\xff"), "little") for chunk in chunks]
        ctx.set(feeder.count, count)
        ctx.set(feeder.load, 1)
        await ctx.tick()
        ctx.set(feeder.load, 0)
        assert ctx.get(feeder.length) == len(beats)
        for _ in range(5 * (count + len(beats)) + 100):
            ctx.set(feeder.read.valid, bool(beats) and random.random() < 0.7)
            ctx.set(feeder.read.payload, beats[0] if beats else 0)
            ctx.set(feeder.to_write.ready, random.random() < 0.7)
            if ctx.get(feeder.read.valid) and ctx.get(feeder.read.ready):
                beats.pop(0)
            if ctx.get(feeder.to_write.valid) and ctx.get(feeder.to_write.ready):
                assert not ctx.get(feeder.finished)
                written.append(ctx.get(feeder.to_write.payload).to_bytes(BEAT_BYTES, "little"))
            await ctx.tick()
        assert ctx.get(feeder.finished)

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(drive)
    simulator.run()
    assert written == [chunk.ljust(BEAT_BYTES, b"\0") for chunk in chunks]
