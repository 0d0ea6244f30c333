from itertools import pairwise, product
from random import Random

import pytest

from arf_hdl.gateware.state_port.port import StatePort
from arf_hdl.spec import NominalFeature
from hdl.gateware.harness import MIXED, Bench, Record, tiny

ADDRESS = ("word", "row", "member", "region")


class PortBench(Bench):
    """Plays the state bus as a dict of words. The levels of the trees answer later than the rest."""

    def __init__(self, **settings):
        super().__init__(StatePort(tiny(**settings)))
        self.words, self.cleared, self.accesses, self._answers = {}, [], [], {}
        self.drive(idle=1)

    def tick(self, clocks=1):
        for _ in range(clocks):
            access = self.get(self.dut.access)
            if access["clear"]:
                assert access.only("valid", "store", "nodes") == (1, 1, 1)
                self.cleared.append(access.only("member", "row", "data"))
            elif access.valid:
                self.accesses.append(Record(access, clock=self.clock))
                due = self.clock + StatePort.latency(self.dut.layouts, access.nodes)
                assert due > max(self._answers, default=0), "an answer would overtake another"
                self._answers[due] = self.words.get(access.only(*ADDRESS), 0)
                if access.write:
                    self.words[access.only(*ADDRESS)] = access.data
            super().tick()
            self.drive(word=self._answers.pop(self.clock, 0))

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


def test_a_large_shared_region_is_zeroed_only_with_the_first_member():
    large = NominalFeature(name="large", values=tuple(map(str, range(40))))
    bench = PortBench(features=(*MIXED, large))
    bench.until_open()
    state = bench.dut.layouts.state
    shared, own = state["majorities0"].rows, state["leaves"].rows
    assert shared > own == max(region.rows for region in state.regions.values() if not region.shared)
    assert bench.cleared == [*product([0], range(shared), [0]), *product([1], range(own), [0])]


def test_addresses_just_past_a_region_read_as_zero_and_ignore_writes():
    bench, rng = PortBench(trees=3), Random(0)
    state = bench.dut.layouts.state
    limits = [2 ** state.address_widths[name] for name in ADDRESS]
    real = {tuple(address) for name in state.addressable for address in state.addresses(name).tolist()}
    addresses = [(0, 0, 0, number) for number in range(limits[-1])]
    for name in state.addressable:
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


def requests_for(bench, region, **fields):
    addresses = bench.dut.layouts.state.addresses(region).tolist()
    return [dict(zip(ADDRESS, address, strict=True)) | fields for address in addresses]


@pytest.mark.parametrize(("region", "words", "nodes"), [("alarms", 3, 0), ("level1", 1, 1)])
def test_the_last_word_of_a_written_row_stores_it(region, words, nodes):
    bench = PortBench()
    assert bench.dut.layouts.state[region].words == words
    writes, reads = requests_for(bench, region, write=1), requests_for(bench, region)
    bench.serve(writes + reads)
    stores = [write["word"] == words - 1 for write in writes] + [0] * len(reads)
    assert [access.only("store", "nodes") for access in bench.accesses] == [(s, nodes) for s in stores]


@pytest.mark.parametrize("lanes", [1, 7])
def test_requests_go_every_clock_and_finish_before_the_region_or_the_direction_changes(lanes):
    bench = PortBench(trees=7, lanes=lanes)
    runs = [("level3", 1), ("level3", 0), ("leaves", 0), ("leaves", 1), ("level2", 1), ("level3", 0)]
    requests = [request for name, write in runs for request in requests_for(bench, name, write=write)[:40]]
    requests = [request | {"data": number} for number, request in enumerate(requests, 1)]
    stored = list(range(1, 41))
    assert bench.serve(requests) == [0] * 40 + stored + [0] * 120 + stored
    for earlier, later in pairwise(bench.accesses):
        if earlier.only("region", "write") == later.only("region", "write"):
            assert later.clock == earlier.clock + 1
        else:
            assert later.clock > earlier.clock + StatePort.latency(bench.dut.layouts, earlier.nodes)
