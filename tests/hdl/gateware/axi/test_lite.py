import random

import pytest
from amaranth import Array, Module, Signal
from amaranth.sim import Simulator

from arf_hdl.gateware.axi.lite import OKAY, SLVERR, AxiLiteBridge, strobed

REGISTERS = 3  # the fourth address is an error


async def handshake(ctx, axi, channel, delay, **payload):
    await ctx.tick().repeat(delay + 1)
    for name, value in (payload | {"valid": 1}).items():
        ctx.set(getattr(axi, channel + name), value)
    await ctx.tick().until(getattr(axi, f"{channel}ready"))
    for name in (*payload, "valid"):
        ctx.set(getattr(axi, channel + name), 0)


async def response(ctx, axi, channel, delay):
    await ctx.tick().repeat(delay + 1)
    ctx.set(getattr(axi, f"{channel}ready"), 1)
    fields = getattr(axi, f"{channel}resp"), axi.rdata
    answer = await ctx.tick().sample(*fields).until(getattr(axi, f"{channel}valid"))
    ctx.set(getattr(axi, f"{channel}ready"), 0)
    return answer


def simulator(stall):
    m = Module()
    m.submodules.bridge = bridge = AxiLiteBridge(4)
    bus, waited = bridge.registers, Signal(4)
    register = Array(Signal(32) for _ in range(REGISTERS + 1))[bus.address[2:]]
    m.d.sync += waited.eq((waited + 1) * (bus.valid & ~bus.ready))
    m.d.comb += [bus.ready.eq(waited == stall), bus.read_data.eq(register)]
    m.d.comb += bus.error.eq(bus.address >= 4 * REGISTERS)
    with m.If(bus.valid & bus.ready):
        m.d.sync += register.eq(strobed(bus, register))
    sim = Simulator(m)
    sim.add_clock(1e-6)
    return sim, bridge


@pytest.mark.parametrize("stall", [0, 3])
def test_writes_keep_to_their_strobes_whichever_channel_is_first(stall):
    sim, bridge = simulator(stall)
    axi, draw = bridge.axi, random.Random(stall).randrange
    writes = [(draw(16), draw(2**32), draw(16)) for _ in range(60)]

    async def data(ctx):
        for _, word, strobes in writes:
            await handshake(ctx, axi, "w", draw(30), data=word, strb=strobes)

    async def addresses(ctx):
        expected = [0] * (REGISTERS + 1)
        for address, word, strobes in writes:
            index, mask = address // 4, sum(0xFF << 8 * n for n in range(4) if strobes >> n & 1)
            expected[index] = expected[index] & ~mask | word & mask
            status = OKAY if index < REGISTERS else SLVERR
            await handshake(ctx, axi, "aw", draw(4), addr=address)
            assert (await response(ctx, axi, "b", draw(6)))[0] == status
            await handshake(ctx, axi, "ar", draw(4), addr=address)
            assert await response(ctx, axi, "r", draw(6)) == (status, expected[index])

    sim.add_testbench(data)
    sim.add_testbench(addresses)
    sim.run()


def test_reads_and_writes_take_turns():
    sim, bridge = simulator(stall=0)
    axi = bridge.axi

    async def bench(ctx):
        for signal in (axi.awvalid, axi.wvalid, axi.arvalid, axi.bready, axi.rready):
            ctx.set(signal, 1)
        for turn in range(6):
            assert await ctx.tick().sample(axi.rvalid).until(axi.bvalid | axi.rvalid) == (turn % 2,)

    sim.add_testbench(bench)
    sim.run()
