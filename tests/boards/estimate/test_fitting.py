import re

import pytest

from arf_boards.boards import BOARDS, choose_board
from arf_boards.estimate import estimate
from arf_boards.estimate.fitting import fit
from arf_boards.estimate.refusal import require_room
from arf_hdl.errors import ArfError
from arf_hdl.spec import configure
from boards.estimate.forests import CARD, LARGE, NARROW, ULX3S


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


def test_a_forest_with_reuse_keeps_its_background_trees():
    spec, found, _, _ = fit(configure(LARGE, reuse=True), ULX3S, fixed={"reuse"})
    assert found.fits and spec.learner.reuse and spec.learner.background


@pytest.mark.parametrize("setting", [{"reuse": True}, {"statistics_banks": 2}], ids=str)
def test_a_forest_that_cannot_be_compact_is_refused_for_its_size(setting):
    with pytest.raises(ArfError, match="no useful forest fits"):
        fit(configure(LARGE, **setting), choose_board(CARD.name, budget={"lut": 500}), fixed=setting)
