"""A virtual board and a simulated card, for the tests of any package."""

from functools import partial

import pytest


@pytest.fixture
def board():
    """A virtual board, just powered up, with the forest `tiny_forest.SPEC`."""
    from tiny_forest import tiny_board

    with tiny_board() as board:
        yield board


@pytest.fixture
def install_card(tmp_path, monkeypatch):
    """Puts a simulated card behind `import pyxrt`, and enters a folder that holds `arf.xclbin` for it."""
    from host.backends.xrt.installing import install

    monkeypatch.chdir(tmp_path)
    return partial(install, monkeypatch)


@pytest.fixture
def machine(install_card):
    """A machine whose card has the forest `tiny_forest.SPEC`."""
    from tiny_forest import SPEC

    return install_card(SPEC, 2**15)
