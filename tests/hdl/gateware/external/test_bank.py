from amaranth import ClockDomain, Module
from amaranth.sim import Simulator

from arf_hdl.gateware import ForestCore
from hdl.gateware.harness import BINARY, tiny_spec


def test_no_transaction_outlives_a_reset_of_one_clock():
    m = Module()
    m.domains.sync = sync = ClockDomain()
    m.submodules.core = core = ForestCore(
        tiny_spec(BINARY[:1], trees=1, depth=1, tests=2, statistics_banks=1)
    )
    axi, requests = core.memory.banks.bank0.axi, core.state_requests

    async def reset_while_writing(ctx):
        ctx.set(requests.payload, {"region": core.layouts.state.number("statistics"), "write": 1})
        ctx.set(requests.valid, 1)
        await ctx.tick().repeat(250)
        assert ctx.get(axi.aw.valid) and ctx.get(axi.w.valid)
        ctx.set(sync.rst, 1)
        await ctx.tick()
        ctx.set(sync.rst, 0)
        for _ in range(20):
            assert not ctx.get(axi.aw.valid | axi.w.valid | axi.ar.valid)
            await ctx.tick()

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(reset_while_writing)
    simulator.run()
