"""The driver that ships, on a simulated kernel whose statistics are external."""

import numpy as np
import pytest

from arf_fpga import BoardReset
from arf_fpga.backends.xrt.forest import XrtForest
from arf_hdl.errors import ArfError
from arf_hdl.spec import configure
from arf_sim.model import Model
from tiny_forest import SPEC
from tiny_irises import assert_same, iris_stream

STREAM = iris_stream(3000)


@pytest.fixture
def machine(install_card):
    return install_card(configure(SPEC, statistics_banks=4), 2**13)


def test_the_driver_learns_of_the_banks_from_the_kernel(machine):
    model = Model(SPEC)
    with XrtForest(SPEC, xclbin="arf.xclbin") as forest:
        assert_same(forest.process(STREAM), model.process(STREAM))
        np.testing.assert_array_equal(forest.read_state(), model.read_state())


def test_a_forest_whose_memory_was_freed_is_lost_until_a_state_is_loaded(machine):
    model, first, rest = Model(SPEC), STREAM.part(0, 1000), STREAM.part(1000)
    model.process(first)
    with XrtForest(SPEC, xclbin="arf.xclbin") as forest:
        forest.process(first)
        forest.close()
        with pytest.raises(BoardReset, match="memory of the forest's statistics"):
            forest.process(rest)
        forest.write_state(model.read_state())
        assert_same(forest.process(rest), model.process(rest))


def test_a_bus_error_reaches_the_host_and_spares_the_next_forest(machine):
    machine.unmapped.add("statistics2")
    with (
        XrtForest(SPEC, xclbin="arf.xclbin") as forest,
        pytest.raises(ArfError, match=r"bus error.*statistics"),
    ):
        forest.process(STREAM)
    machine.unmapped.clear()
    with XrtForest(SPEC, xclbin="arf.xclbin") as forest:
        assert_same(forest.process(STREAM), Model(SPEC).process(STREAM))
