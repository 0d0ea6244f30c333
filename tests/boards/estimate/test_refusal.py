import re

import pytest

from arf_boards.boards import choose_board
from arf_boards.estimate.refusal import require_room
from arf_hdl.errors import ArfError
from arf_hdl.spec import configure
from boards.estimate.forests import LARGE, SPEC, ULX3S


def test_a_refusal_names_settings_that_help():
    spec = configure(SPEC, trees=60)
    with pytest.raises(ArfError, match="block RAMs, and ulx3s-85f has room for 200") as refusal:
        require_room(spec, ULX3S)
    key, value = re.search(r"--set (\w+)=(\w+)", str(refusal.value)).groups()
    require_room(configure(spec, **{key: int(value) if value.isdigit() else False}), ULX3S)


def test_a_forest_between_the_ceiling_and_the_chip_gets_a_warning(caplog):
    require_room(SPEC, choose_board(ULX3S.name, budget={"bram": 50}))
    assert "ulx3s-85f allows 50" in caplog.text


def test_a_forest_with_reuse_is_refused_for_its_size():
    with pytest.raises(ArfError, match=r"block RAMs, .* reuse=false"):
        require_room(configure(SPEC, trees=60, reuse=True), ULX3S)


def test_a_forest_that_no_one_setting_would_save_is_sent_to_init():
    with pytest.raises(ArfError, match="init --board ulx3s-85f` choose a forest that fits"):
        require_room(LARGE, ULX3S)
