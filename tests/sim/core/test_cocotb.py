import pytest

from sim.core.comparing import run
from sim.core.scenario import small_spec


def test_the_core_equals_the_model_on_verilator():
    run(small_spec(lanes=2), "verilator")


def test_the_core_without_background_trees_equals_the_model_on_verilator():
    run(small_spec(background=False), "verilator", COCOTB_TEST_FILTER="every_path")


def test_a_compact_core_equals_the_model_under_stalls_on_verilator():
    spec = small_spec(trees=2, depth=3, queue=1, background=False)
    run(spec, "verilator", COCOTB_TEST_FILTER="reset_in_mid|state_reads|names_no_class")


@pytest.mark.parametrize(
    ("trees", "lanes", "memories"), [(1, 1, "unknown"), (3, 3, "random"), (5, 1, "random"), (5, 5, "unknown")]
)
def test_no_output_is_unknown_on_icarus(trees, lanes, memories):
    run(small_spec(trees=trees, lanes=lanes, depth=3), "icarus", MEMORIES=memories)
