from itertools import product

import pytest
from amaranth import Const, Module, Signal, signed

from arf_hdl.gateware.layouts import struct
from arf_hdl.gateware.parts.logic import (
    either,
    lowest_set,
    pack,
    replace,
    select,
    times,
    tug,
    vector,
)
from hdl.gateware.harness import Bench


@pytest.mark.parametrize("count", [1, 2, 3, 5, 8])
def test_trees_of_logic_take_any_number_of_inputs(count):
    bench, bits, index = Bench(Module()), Signal(count), Signal(range(count))
    for n in range(count):
        bench.set(index, n)
        assert bench.get(select(index, range(10, 10 + count))) == 10 + n
    lowest, any_set = lowest_set(list(bits)), either(list(bits))
    assert bench.get(any_set) == 0
    for value in range(1, 2**count):
        bench.set(bits, value)
        assert (1 << bench.get(lowest), bench.get(any_set)) == (value & -value, 1)


def test_times_multiplies_by_any_constant():
    bench, value = Bench(Module()), Signal(4, init=13)
    assert [bench.get(times(value, factor)) for factor in range(1, 16)] == list(range(13, 13 * 16, 13))


def test_a_tug_stops_at_either_end():
    bench, counter = Bench(Module()), Signal(signed(3))
    for value, up, down in product(range(-4, 4), (0, 1), (0, 1)):
        bench.set(counter, value)
        assert bench.get(tug(counter, Const(up), Const(down))) == min(max(value + up - down, -4), 3)


def test_pack_cuts_extends_and_zeroes_fields():
    layout = struct(cut=2, extended=signed(6), omitted=3, items=vector([1, 4]))
    bench, packed = Bench(Module()), pack(layout, {"cut": 7, "extended": -2, "items": [1, 9]})
    assert bench.get(packed) == {"cut": 3, "extended": -2, "omitted": 0, "items": [1, 9]}
    assert bench.get(replace(packed, omitted=5)) == bench.get(packed) | {"omitted": 5}
    with pytest.raises(KeyError, match="misspelt"):
        pack(layout, {"misspelt": 1})
