# amaranth: UnusedElaboratable=no
from random import Random

import pytest

from arf_hdl.gateware.layouts import struct
from arf_hdl.gateware.parts import memory
from arf_hdl.gateware.parts.memory import Rows
from arf_hdl.timing import READ_LATENCY
from hdl.gateware.harness import Bench

ROW = struct(number=16)
pytestmark = pytest.mark.usefixtures("undefined_collisions")


def check_rows(depth, addresses, *, registered=True, forwarded=0):
    """Reads, blanks and writes at random in every clock, against a dict."""
    rng, clocks = Random(0), range(300)
    reads, blanks = rng.choices(addresses, k=len(clocks)), [rng.random() < 0.1 for _ in clocks]
    writes = [(rng.choice(addresses), clock + 1) if rng.random() < 0.7 else None for clock in clocks]
    items = [{"read_address": read, "blank": blank} for read, blank in zip(reads, blanks, strict=True)]
    for item, write in zip(items, writes, strict=True):
        address, number = write or (rng.choice(addresses), 2**16 - 1)
        item |= {"write": bool(write), "write_address": address, "write_row": number}
    bench = Bench(Rows(ROW, depth, registered=registered, forwarded=forwarded))
    results = bench.pipe(items, ["row"], 1 + registered, late={"blank": 1}, spacing=1)
    for clock, read, blank, result in zip(clocks, reads, blanks, results, strict=True):
        if blank:
            assert result.row.number == 0, clock
        elif forwarded or writes[clock] != (read, clock + 1):
            assert result.row.number == dict(filter(None, writes[: clock + forwarded])).get(read, 0), clock


@pytest.mark.parametrize("registered", [True, False])
@pytest.mark.parametrize("forwarded", [0, 1, 2])
@pytest.mark.parametrize("depth", [1, 5])
def test_a_read_sees_earlier_writes_and_those_that_are_forwarded(depth, registered, forwarded):
    check_rows(depth, range(depth), registered=registered, forwarded=forwarded)


@pytest.mark.parametrize(
    ("depth", "options", "banks"),
    [
        (1280, {}, [1024, 256]),
        (1536, {}, [1024, 512]),
        (1537, {}, [1537]),
        (1280, {"forwarded": 1}, [1280]),
        (1280, {"registered": False}, [1280]),
    ],
)
def test_an_odd_depth_is_two_banks_that_act_as_one(monkeypatch, depth, options, banks):
    depths, ram = [], memory.ram
    monkeypatch.setattr(memory, "ram", lambda *arguments: depths.append(arguments[-1]) or ram(*arguments))
    # Rows of the second bank, and those of the first with the same low bits.
    check_rows(depth, [0, 1, depth - 1025, 1023, 1024, 1025, depth - 1], **options)
    assert depths == banks


def test_a_collision_reads_as_neither_the_old_row_nor_the_new_in_these_tests():
    items = [{"write": 1, "write_address": 2, "write_row": 7}]
    items += [{"write": 1, "write_address": 2, "write_row": 9, "read_address": 2}, {"read_address": 2}]
    _, collided, after = Bench(Rows(ROW, 4)).pipe(items, ["row"], READ_LATENCY, spacing=1)
    assert collided.row.number not in (7, 9)
    assert after.row.number == 9


@pytest.mark.parametrize(("depth", "forwarded", "rule"), [(0, 0, "least 1, not 0"), (4, 3, "read, not 3")])
def test_impossible_rows_are_refused(depth, forwarded, rule):
    with pytest.raises(ValueError, match=rule):
        Rows(ROW, depth, forwarded=forwarded)
