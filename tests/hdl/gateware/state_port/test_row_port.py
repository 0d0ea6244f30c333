from random import Random

import pytest

from arf_hdl.gateware.inference import InferenceEngine
from arf_hdl.gateware.state_port.row_port import RowPort
from arf_hdl.gateware.storage import RegionMemory
from arf_hdl.spec import IntegerFeature
from arf_hdl.state.regions import WORD_BITS
from hdl.gateware.harness import MIXED, Bench, decode, encode, paced

WIDE = (*MIXED, IntegerFeature(name="wide", bits=32))
FIRST, MEMBERS = 2, 2  # of the forest's six


class PortBench(Bench):
    """The port of the middle lane, with the trees and one memory behind it."""

    def __init__(self, revisit=5, **settings):
        layouts = paced(revisit, trees=6, lanes=3, **settings)
        super().__init__(_Wired(layouts))
        self.state = layouts.state
        self.drive(first_member=FIRST, last_member=MEMBERS - 1)

    def accesses(self, region, member, row, value=None):
        """Those that the state port makes to read a row, or to write `value` to it."""
        words, nodes = self.state[region].words, region.startswith("level")
        place = {
            "valid": 1,
            "region": self.state.number(region),
            "member": member,
            "row": row,
            "nodes": nodes,
        }
        accesses = [place | {"word": word} for word in range(words)]
        if value is not None:
            for word, access in enumerate(accesses):
                access |= {"write": 1, "data": value >> WORD_BITS * word, "store": word == words - 1}
        return [{"access": access} for access in accesses]

    def write_rows(self, region, rows):
        accesses = [
            access for place, value in rows.items() for access in self.accesses(region, *place, value)
        ]
        self.pipe(accesses, [], RowPort.latency(self.dut.timing, nodes=True), spacing=1)

    def read_rows(self, region, places):
        accesses = [access for place in places for access in self.accesses(region, *place)]
        latency = RowPort.latency(self.dut.timing, nodes=region.startswith("level"))
        words = (reply.word for reply in self.pipe(accesses, ["word"], latency, spacing=1))
        shifts = range(0, WORD_BITS * self.state[region].words, WORD_BITS)
        return {place: sum(next(words) << shift for shift in shifts) for place in places}

    def watch(self, accesses, output):
        """What `output` shows in each clock from the first access until all are over."""
        items = [*accesses, *[{}] * 30]
        return [result[output] for result in self.pipe(items, [output], 0, spacing=1)]

    def random_rows(self, region, rng):
        bits, rows = sum(self.state[region].widths), self.state[region].rows
        return {(member, row): rng.getrandbits(bits) for member in range(6) for row in range(rows)}


class _Wired(RowPort):
    def build(self, m, p):
        super().build(m, p)
        m.submodules.trees = trees = InferenceEngine(self.layouts)
        m.submodules.statistics = statistics = RegionMemory(self.layouts, "statistics")
        m.d.sync += trees.op.eq(self.op)  # as forest management does
        m.d.comb += [
            self.op_out.eq(trees.op_out),
            statistics.access.eq(self.row_access),
            self.found.eq(statistics.found),
        ]


def own(rows):
    return {place: value * (FIRST <= place[0] < FIRST + MEMBERS) for place, value in rows.items()}


@pytest.mark.parametrize(
    ("revisit", "settings", "node_words"),
    [(5, {}, 1), (2, {"features": WIDE}, 2), (5, {"features": WIDE, "background": False}, 2)],
    ids=["narrow", "wide and fast", "wide without background trees"],
)
def test_a_lane_keeps_the_rows_of_its_own_members_and_reads_zero_for_the_others(
    revisit, settings, node_words
):
    bench, rng = PortBench(revisit, **settings), Random(0)
    regions = ["statistics", "level0", "level1", "level2", "level3"]
    assert [bench.state[region].words for region in regions] == [2, *[node_words] * 3, 1]
    written = {region: bench.random_rows(region, rng) for region in regions}
    for region, rows in written.items():
        bench.write_rows(region, rows)
    for region, rows in written.items():
        assert bench.read_rows(region, rows) == own(rows), region


def test_a_lane_with_fewer_members_leaves_the_next_lanes_first_alone():
    bench = PortBench()
    bench.drive(last_member=0)
    rows = {(FIRST, 0): 5, (FIRST + 1, 0): 6}
    for region in ("statistics", "level3"):
        bench.write_rows(region, rows)
        assert list(bench.read_rows(region, rows).values()) == [5, 0]


def test_the_words_of_a_row_are_written_together_with_the_last():
    bench, value = PortBench(), 0xAB_1234_5678
    seen = bench.watch(bench.accesses("statistics", FIRST + 1, 7, value), "row_access")
    (written,) = [access for access in seen if access.write]
    assert written.only("valid", "member", "row", "region") == (1, 1, 7, bench.state.number("statistics"))
    assert written.data == value


@pytest.mark.parametrize(
    ("level", "row", "side", "index", "node"),
    [
        (0, 1, 1, 0, {"branch": 1, "feature": 5, "value": 2**32 - 3}),
        (1, 1, 0, 1, {"branch": 1, "feature": 2, "value": 2**31, "pair": 1}),
        (3, 6, 1, 2, {"value": 5}),
    ],
)
def test_a_row_of_a_level_becomes_an_op_that_stores_its_node(level, row, side, index, node):
    bench, region = PortBench(features=WIDE), f"level{level}"
    layouts = bench.dut.layouts
    seen = bench.watch(bench.accesses(region, FIRST + 1, row, encode(layouts.row(region), node)), "op")
    (op,) = [op for op in seen if op.store]
    assert op.only("tree", "level", "wipe", "visit", "plant", "branch") == (2 + side, level, 0, 0, 0, 0)
    assert op.index % layouts.geometry.level_nodes[level] == index
    assert op.node == decode(layouts.node, encode(layouts.node, node))


@pytest.mark.parametrize(("region", "nodes"), [("statistics", False), ("level1", True)])
def test_the_word_is_zero_in_every_other_clock(region, nodes):
    bench = PortBench()
    bench.write_rows(region, {(FIRST, 0): 9})
    words = bench.watch(bench.accesses(region, FIRST, 0)[:1], "word")
    assert {clock: word for clock, word in enumerate(words) if word} == {
        RowPort.latency(bench.dut.timing, nodes): 9
    }


def test_a_clear_names_members_as_the_lane_does_and_zeroes_every_region():
    bench, rng = PortBench(features=WIDE), Random(0)
    written = {
        region: bench.random_rows(region, rng) for region in ("statistics", "level0", "level2", "level3")
    }
    for region, rows in written.items():
        bench.write_rows(region, rows)
    clear = {"valid": 1, "clear": 1, "store": 1, "nodes": 1, "member": 1}
    bench.watch([{"access": clear | {"row": row}} for row in range(bench.state["statistics"].rows)], "word")
    for region, rows in written.items():
        kept = {place: value * (place[0] == FIRST) for place, value in rows.items()}
        assert bench.read_rows(region, rows) == kept, region


def test_any_access_restarts_forest_management_even_one_to_another_lane():
    bench = PortBench()
    assert sum(bench.watch(bench.accesses("clock", 0, 0, 77), "restart")) == 1
