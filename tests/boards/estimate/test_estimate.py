import re
from collections import Counter

import pytest

from arf_boards.boards import choose_board
from arf_boards.estimate import estimate
from arf_boards.estimate.memories import lane_memories, shared_memories
from arf_boards.synthesis.yosys import synthesize_core
from arf_hdl.export.verilog import core_verilog
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.spec import configure
from boards.estimate.forests import CARD, LARGE, NARROW, SPEC, ULX3S
from sim.core.scenario import small_spec


@pytest.mark.parametrize("banks", [0, 2])
def test_the_list_of_memories_is_the_verilogs(banks):
    spec = small_spec(
        trees=10, lanes=2, leaves=128, level_nodes=128, depth=8, delay=4, statistics_banks=banks
    )
    layouts = Layouts(spec)
    declared = re.findall(r"^ *reg \[(\d+):0\] \S+ +\[(\d+):0\];", core_verilog(spec), re.MULTILINE)
    listed = [*lane_memories(layouts), *shared_memories(layouts)]
    shapes = Counter((int(width) + 1, int(depth) + 1) for width, depth in declared)
    shapes[4, 4096] = shapes.pop((5, 4096))  # synthesis drops the Poisson table's column of zeros
    assert shapes == Counter((ram.width, ram.depth) for ram in listed)


@pytest.mark.parametrize("family", ["ecp5", pytest.param("xcup", marks=pytest.mark.slow)])
def test_the_estimate_is_within_a_fifth_of_yosys(family):
    spec = small_spec(trees=3, depth=3, tests=4, split_width=2, delay=3)
    report = synthesize_core(spec, family)
    assert estimate(spec, choose_board(None, family)).resources == pytest.approx(report.resources, rel=0.2)


def test_the_presets_fit_the_boards_that_they_are_for():
    assert estimate(SPEC, ULX3S).fits
    assert estimate(LARGE, CARD).fits and estimate(configure(SPEC, "fast"), CARD).fits
    assert not estimate(LARGE, ULX3S).fits


def test_lanes_save_cycles_until_the_round_trip_binds():
    cycles = [estimate(configure(LARGE, lanes=n), CARD).cycles_per_sample for n in (1, 4, 20, 50, 100)]
    assert cycles[0] == pytest.approx(4 * cycles[1], rel=0.05)
    assert cycles[1] > 3 * cycles[2] > 3 * cycles[3]
    assert cycles[4] > 0.8 * cycles[3]


def test_the_link_limits_a_board_with_a_uart_and_the_core_limits_a_card():
    board, card = estimate(SPEC, ULX3S), estimate(SPEC, CARD, clock_mhz=300)
    assert board.rate == 3e6 / 10 / 17
    assert card.rate == card.core_rate == 300e6 / card.cycles_per_sample


def test_the_estimate_of_a_compact_core_is_within_a_fifth_of_yosys():
    spec = configure(NARROW, trees=1, depth=4, slots=4, tests=4, split_width=2, queue=1, background=False)
    report = synthesize_core(spec, "ice40")
    assert estimate(spec, choose_board(None, "ice40")).resources == pytest.approx(report.resources, rel=0.2)


def test_reuse_takes_the_cycles_that_it_needs_or_else_its_budget():
    def added(spec, **budget):
        plain, reusing = (estimate(configure(spec, reuse=on, **budget), CARD) for on in (False, True))
        return reusing.cycles_per_sample - plain.cycles_per_sample

    assert 1.4 < added(SPEC) == added(SPEC, reuse_clocks=1000.0) < 2.9
    assert added(LARGE) == pytest.approx(LARGE.learner.reuse_clocks, rel=0.05)
    assert 11 < added(LARGE, reuse_clocks=1000.0) < 24


def test_external_statistics_fit_a_card_but_no_board_with_a_uart():
    spec = configure(SPEC, statistics_banks=4)
    assert estimate(spec, CARD).fits and not estimate(spec, ULX3S).fits
