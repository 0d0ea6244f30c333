"""The UART against a line whose timing is worked out here."""

from itertools import pairwise

import pytest
from amaranth.sim import Simulator

from arf_boards.link.uart import BitRate, UartReceiver, UartTransmitter
from arf_hdl.errors import ArfError

DATA = [0x00, 0xFF, 0x55, 0xAA, 0x01, 0x80, 0x7E, 0x00, 0x00]
LEVELS = [level for byte in DATA for level in (0, *(byte >> bit & 1 for bit in range(8)), 1)]
RATES = [(80, 3), (80, 12), (24, 3), (48, 12), (76.5, 12)]  # MHz and Mbaud


def simulate(dut, bench):
    simulator = Simulator(dut)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


def receive(rate, levels):
    """The bytes that a receiver makes of one level for each clock."""
    dut, received = UartReceiver(rate), []

    async def bench(ctx):
        for level in [*levels, *[1] * 300]:
            ctx.set(dut.rx, level)
            *_, valid, byte = await ctx.tick().sample(dut.received.valid, dut.received.payload)
            received.extend([byte] * valid)

    simulate(dut, bench)
    return received


@pytest.mark.parametrize(("mhz", "mbaud"), RATES)
@pytest.mark.parametrize("error", [-0.02, 0, 0.02])
def test_the_receiver_follows_a_sender_whose_rate_is_off(mhz, mbaud, error):
    clocks = mhz / mbaud / (1 + error)
    levels = [LEVELS[int(clock / clocks)] for clock in range(int(len(LEVELS) * clocks))]
    assert receive(BitRate(int(mhz * 1e6), mbaud * 10**6), levels) == DATA


def test_a_glitch_is_no_byte():
    assert receive(BitRate(80_000_000, 3_000_000), [1, 0, 0, 0, 1]) == []


@pytest.mark.parametrize("gap", range(8, 16))
def test_after_a_glitch_the_next_byte_is_timed_from_its_own_start(gap):
    clocks = 8 / 1.02
    byte = [LEVELS[20 + int(clock / clocks)] for clock in range(int(10 * clocks))]
    assert receive(BitRate(8_000_000, 1_000_000), [1, 0, *[1] * gap, *byte]) == [DATA[2]]


@pytest.mark.parametrize(("mhz", "mbaud"), RATES)
def test_the_transmitter_keeps_the_rate_and_leaves_no_gap(mhz, mbaud):
    dut, clocks, line = UartTransmitter(BitRate(int(mhz * 1e6), mbaud * 10**6)), mhz / mbaud, []

    async def bench(ctx):
        waiting = list(DATA)
        for _ in range(int((len(LEVELS) + 4) * clocks)):
            ctx.set(dut.to_send.valid, bool(waiting))
            ctx.set(dut.to_send.payload, waiting[0] if waiting else 0)
            *_, ready, level = await ctx.tick().sample(dut.to_send.ready, dut.tx)
            del waiting[:ready]
            line.append(level)

    def edges(levels):
        return [at for at, (before, level) in enumerate(pairwise([1, *levels])) if level != before]

    simulate(dut, bench)
    found = edges(line)
    for clock, bit in zip(found, edges(LEVELS), strict=True):
        assert abs(clock - found[0] - bit * clocks) <= 1 + 0.002 * bit * clocks


@pytest.mark.parametrize("baud", [12_000_000, 0])
def test_a_rate_that_the_clock_cannot_serve_is_refused(baud):
    with pytest.raises(ArfError, match="from 1 to 6,000,000"):
        BitRate(24_000_000, baud)
