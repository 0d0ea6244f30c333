import re
from collections import Counter

import pytest

from arf_boards.boards import BOARDS, choose_board
from arf_boards.estimate import estimate
from arf_boards.estimate.fitting import fit
from arf_boards.estimate.memories import lane_memories, shared_memories
from arf_boards.estimate.refusal import require_room
from arf_boards.synthesis.yosys import synthesize_core
from arf_hdl.errors import ArfError
from arf_hdl.export.verilog import core_verilog
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.spec import IntegerFeature, Label, NumericFeature, Spec, configure
from sim.core.scenario import small_spec

SPEC = Spec(
    features=tuple(NumericFeature(name=f"x{n}") for n in range(8)), label=Label(name="y", classes=("a", "b"))
)
NARROW = Spec(features=tuple(IntegerFeature(name=f"x{n}", bits=8) for n in range(4)), label=SPEC.label)
LARGE = configure(SPEC, "large")
ULX3S, CARD = BOARDS["ulx3s-85f"], BOARDS["alveo-u55c"]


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


@pytest.mark.parametrize("name", [name for name in BOARDS if BOARDS[name].family != "ice40"])
def test_a_fitted_forest_fits_and_one_more_tree_would_not(name):
    board = BOARDS[name]
    spec, found, forest_limit, _ = fit(LARGE, board)
    assert found == estimate(spec, board) and found.fits
    if spec.learner.trees < 100:
        assert not estimate(configure(spec, trees=spec.learner.trees + 1), board).fits
        assert re.search("block RAMs|LUTs", forest_limit)


def test_only_a_compact_core_is_fitted_to_the_icebreaker():
    board = BOARDS["icebreaker"]
    spec, found, _, _ = fit(configure(NARROW, "large"), board)
    assert found.fits and spec.hardware.queue == 1 and spec.learner.trees >= 2 and spec.learner.depth >= 3
    with pytest.raises(ArfError, match="init --board icebreaker"):
        require_room(configure(spec, queue=2), board)
    with pytest.raises(ArfError, match="no useful forest fits"):
        fit(configure(NARROW, "large"), board, fixed={"background"})


def test_the_estimate_of_a_compact_core_is_within_a_fifth_of_yosys():
    spec = configure(NARROW, trees=1, depth=4, slots=4, tests=4, split_width=2, queue=1, background=False)
    report = synthesize_core(spec, "ice40")
    assert estimate(spec, choose_board(None, "ice40")).resources == pytest.approx(report.resources, rel=0.2)


def test_fitting_adds_lanes_only_where_they_pay():
    board, card = fit(LARGE, ULX3S), fit(LARGE, CARD)
    assert (board.spec.hardware.lanes, board.speed_limit) == (1, "the board's link")
    assert card.spec.learner == LARGE.learner and card.spec.hardware.lanes >= 20
    assert "round trip" in card.speed_limit
    few_luts = fit(LARGE, choose_board(CARD.name, budget={"lut": 50_000}))
    assert few_luts.speed_limit == "LUTs" and 1 < few_luts.spec.hardware.lanes < 10


def test_fitting_keeps_what_is_fixed_and_shrinks_the_rest():
    spec = fit(configure(LARGE, trees=60, lanes=2, tests=20), ULX3S, fixed={"trees", "lanes", "tests"}).spec
    assert (spec.learner.trees, spec.hardware.lanes, spec.learner.tests) == (60, 2, 20)
    assert estimate(spec, ULX3S).fits


def test_a_budget_that_nothing_fits_is_refused():
    with pytest.raises(ArfError, match=r"no useful forest fits.* LUTs, and your budget has room for 500"):
        fit(LARGE, choose_board(None, budget={"lut": 500}))


def test_a_refusal_names_settings_that_help():
    spec = configure(SPEC, trees=60)
    with pytest.raises(ArfError, match="block RAMs, and ulx3s-85f has room for 200") as refusal:
        require_room(spec, ULX3S)
    key, value = re.search(r"--set (\w+)=(\w+)", str(refusal.value)).groups()
    require_room(configure(spec, **{key: int(value) if value.isdigit() else False}), ULX3S)


def test_a_forest_between_the_ceiling_and_the_chip_gets_a_warning(caplog):
    require_room(SPEC, choose_board(ULX3S.name, budget={"bram": 50}))
    assert "ulx3s-85f allows 50" in caplog.text
