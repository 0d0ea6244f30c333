from collections import deque
from itertools import product
from random import Random

from arf_hdl.gateware.state_port import StatePort
from hdl.gateware.harness import Bench, tiny

ADDRESS = ("word", "row", "member", "region")


class PortBench(Bench):
    """Plays the state bus as a dict of words."""

    def __init__(self, **settings):
        super().__init__(StatePort(tiny(**settings)))
        self.words, self.cleared = {}, []
        self._answers = deque([0] * (StatePort.WORD_LATENCY - 1))
        self.drive(idle=1)

    def tick(self, clocks=1):
        for _ in range(clocks):
            access = self.get(self.dut.access)
            super().tick()
            self._answers.append(self.words.get(access.only(*ADDRESS), 0) * (access.valid > access.write))
            self.drive(word=self._answers.popleft())
            if access.valid and access.write:
                self.words[access.only(*ADDRESS)] = access.data
            if access["clear"]:
                self.cleared.append(access.only("member", "row", "data"))

    def until_open(self):
        for _ in range(StatePort.clearing_clocks(self.dut.layouts) + 50):
            if self.get(self.dut.open):
                return
            self.tick()
        raise AssertionError("the core stayed closed")

    def serve(self, requests, **options):
        replies = self.exchange(self.dut.requests, requests, self.dut.replies, len(requests), **options)
        return [reply.data for reply in replies]


def test_every_row_of_every_member_is_zeroed_before_the_core_opens():
    bench = PortBench(trees=5, lanes=2)
    bench.until_open()
    rows = max(region.rows for region in bench.dut.layouts.state.regions.values())
    assert sorted(bench.cleared) == list(product(range(3), range(rows), [0]))


def test_addresses_just_past_a_region_read_as_zero_and_ignore_writes():
    bench, rng = PortBench(trees=3), Random(0)
    state = bench.dut.layouts.state
    limits = [2 ** state.address_widths[name] for name in ADDRESS]
    real = {tuple(address) for name in state.regions for address in state.addresses(name).tolist()}
    addresses = [(0, 0, 0, number) for number in range(limits[-1])]
    for name in state.regions:
        for last in state.addresses(name)[-1:].tolist():  # a region may have no words
            for past in (None, "word", "row", "member"):
                fields = zip(ADDRESS, last, limits, strict=True)
                addresses.append(tuple((value + (field == past)) % limit for field, value, limit in fields))
    values = {address: rng.randrange(1, 2**32) for address in addresses}
    assert values.keys() - real and values.keys() & real
    reads = [dict(zip(ADDRESS, address, strict=True)) for address in values]
    writes = [read | {"write": 1, "data": value} for read, value in zip(reads, values.values(), strict=True)]

    assert bench.serve(writes) == [0] * len(writes)
    assert bench.words == {address: value for address, value in values.items() if address in real}
    bench.words = values
    # The reader is slow enough to fill the queue of replies.
    replies = bench.serve(reads, ready=lambda: rng.random() < 0.3)
    assert replies == [value * (address in real) for address, value in values.items()]


def test_a_request_closes_the_core_and_waits_for_the_lanes():
    bench, waiting = PortBench(), [{"write": 1, "data": 9}]
    bench.until_open()
    bench.drive(idle=0)
    for _ in range(40):
        assert bench.offer(bench.dut.requests, waiting) is None
        bench.tick()
        assert not bench.get(bench.dut.open)
    bench.drive(idle=1)
    assert bench.serve([*waiting, {}]) == [0, 9]
    bench.until_open()
