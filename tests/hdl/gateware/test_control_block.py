import pytest
from amaranth import Module, ResetInserter
from amaranth.lib import wiring

from arf_hdl.control_registers import Control, Register, Status, identity_registers
from arf_hdl.gateware import ForestCore
from arf_hdl.gateware.axi.lite import OKAY, SLVERR
from arf_hdl.gateware.control_block import ControlBlock
from arf_hdl.gateware.core import reset_clocks
from arf_hdl.state.counters import Activity
from hdl.gateware.harness import Bench, least_spec, tiny


class Processor(Bench):
    def __init__(self, dut, block):
        super().__init__(dut)
        self.block, self.axi = block, block.axi
        for signal in (self.axi.bready, self.axi.rready):
            self.set(signal, 1)

    def _transfer(self, offered, taken, answered):
        for signal, value in offered:
            self.set(signal, value)
        for _ in range(400):
            done, taking = self.get(answered), self.get(taken)
            self.tick()
            for signal, _ in offered * taking:
                self.set(signal, 0)
            if done:
                return self.get(self.axi.bresp)
        return None

    def put(self, register, value, strobes=0b1111):
        """Returns the response, or None if the bus stalls."""
        axi = self.axi
        offered = [(axi.awaddr, register), (axi.wdata, value), (axi.wstrb, strobes)]
        return self._transfer([*offered, (axi.awvalid, 1), (axi.wvalid, 1)], axi.awready, axi.bvalid)

    def fetch(self, register):
        axi = self.axi
        assert self._transfer([(axi.araddr, register), (axi.arvalid, 1)], axi.arready, axi.rvalid) == OKAY
        return self.get(axi.rdata)


class BlockBench(Processor):
    """Plays a core that answers each state request in the next clock, with the number of requests so far."""

    def __init__(self, **settings):
        self.layouts, self.requests, self.resets = tiny(**settings), [], 0
        super().__init__(block := ControlBlock(self.layouts), block)

    def tick(self, clocks=1):
        for _ in range(clocks):
            before = len(self.requests)
            self.accept(self.block.state_requests, self.requests)
            self.resets += self.get(self.block.core_reset)
            super().tick()
            self.set(self.block.state_replies.valid, len(self.requests) > before)
            self.set(self.block.state_replies.payload, len(self.requests))


def test_it_says_what_core_it_has_and_refuses_what_cannot_be_written():
    bench = BlockBench()
    identity = identity_registers(bench.layouts.geometry.spec)
    for register in (*identity, Register.SAMPLES, Register.CYCLES, 0x38):
        assert bench.put(register, 1) == SLVERR
    assert bench.put(Register.STATE_DATA, 1, strobes=0b0111) == SLVERR
    assert {register: bench.fetch(register) for register in identity} == identity
    assert not bench.requests


def test_state_data_goes_through_a_region_in_the_order_of_an_image_and_round_again():
    bench = BlockBench(classes=4, slots=1)
    state = bench.layouts.state
    addresses = state.addresses("statistics").tolist()
    bench.put(Register.STATE_REGION, state.number("statistics"))
    for number in range(len(addresses)):
        assert bench.put(Register.STATE_DATA, number) == OKAY
    assert bench.fetch(Register.STATE_DATA) == len(addresses) + 1
    expected = [(*address, 1, number) for number, address in enumerate(addresses)] + [(*addresses[0], 0, 0)]
    assert [request.only(*state.address_widths, "write", "data") for request in bench.requests] == expected


def test_each_cycle_counter_is_a_row_of_the_last_region():
    bench = BlockBench()
    for activity in Activity:
        bench.fetch(Register.CYCLES + 4 * activity)
    counters = bench.layouts.state.number("counters")
    assert [request.only("region", "row") for request in bench.requests] == [(counters, n) for n in Activity]


def test_a_reset_forgets_the_counts_and_hold_keeps_samples_out():
    bench, watched = BlockBench(), (Register.STATUS, Register.SAMPLES, Register.RESULTS)
    events = [{"core_ready": 1}, {"sample_taken": 1}, {"sample_taken": 1, "result_given": 1}]
    bench.pipe(events, [], 0, spacing=1)
    assert list(map(bench.fetch, watched)) == [Status.READY, 2, 1]
    bench.put(Register.CONTROL, Control.HOLD)
    assert (bench.resets, bench.get(bench.block.admitting)) == (0, 0)
    bench.put(Register.CONTROL, Control.RESET)
    assert (bench.resets, bench.get(bench.block.admitting)) == (1, 1)
    assert list(map(bench.fetch, watched)) == [0, 0, 0]


def test_with_external_statistics_a_reset_waits_until_the_core_is_idle():
    bench = BlockBench(statistics_banks=1)
    assert bench.put(Register.CONTROL, Control.RESET) is None
    assert (bench.resets, bench.get(bench.block.admitting)) == (0, 0)
    bench.drive(core_idle=1)
    bench.tick(3)
    assert bench.resets == 1


@pytest.fixture(scope="module")
def compact():
    """A compact core behind its block, as the exported Verilog has it."""
    m, core = Module(), ForestCore(least_spec(queue=1))
    m.submodules.block = block = ControlBlock(core.layouts)
    m.submodules.core = ResetInserter(block.core_reset)(core)
    wiring.connect(m, block.state_requests, core.state_requests)
    wiring.connect(m, core.state_replies, block.state_replies)
    m.offering = core.samples.payload.learn
    m.d.comb += [
        core.samples.valid.eq(m.offering & block.admitting),
        block.core_ready.eq(core.samples.ready),
        block.sample_taken.eq(m.offering & core.samples.ready & block.admitting),
    ]
    bench = Processor(m, block)
    bench.core = core
    return bench


def test_a_compact_core_becomes_ready_though_no_sample_is_offered(compact):
    assert compact.fetch(Register.STATUS) == 0
    compact.tick(reset_clocks(compact.core.layouts))
    assert compact.fetch(Register.STATUS) == Status.READY


def test_a_sample_that_a_compact_core_takes_as_hold_begins_is_acknowledged(compact):
    core, step = compact.core, compact.core.timing.step_clocks
    compact.drive(offering=1)
    while not compact.get(core.samples.ready):
        compact.tick()
    compact.tick()
    compact.drive(offering=0)
    compact.tick(12 * step)  # now idle, at the start of a step

    compact.drive(offering=1)
    compact.tick(step)
    compact.put(Register.CONTROL, Control.HOLD)
    compact.tick(step)
    taken = compact.fetch(Register.SAMPLES)
    compact.tick(12 * step)
    compact.put(Register.STATE_REGION, core.layouts.state.number("clock"))
    assert compact.fetch(Register.STATE_DATA) == taken == compact.fetch(Register.SAMPLES) == 2
