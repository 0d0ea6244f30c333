"""Every fenced block of the README and the manual runs, in order, in a folder for each page."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

from checkout import CHECKOUT, DOCS
from docs.equipment import Equipment
from docs.pages import PAGES, blocks, commands, title
from docs.reader import Reader

FIRST_TUTORIAL, REALLY_ROUTED = DOCS / "tutorials" / "generate.md", DOCS / "tutorials" / "flash.md"

# Patterns for the start of a command.
NOT_RUN = {
    r"make (setup|test)|\. \.venv/bin/activate": "It makes, enters or starts the run that this test is in.",
    r"pip download": "It needs the network.",
    r"source /(tools|opt)/": "It needs Vitis and XRT.",
    r"dask (scheduler|worker)": "It needs other machines; a local cluster stands in.",
    r"arf-fpga benchmark|.*arf_fpga\.benchmark": "It takes hours on real data; tests/host has short runs.",
}
SLOW = (
    r"make demo|verilator|fusesoc",
    r"arf-fpga generate data\.csv",
    r"arf-fpga .*(--scheduler|trust=)",
    r"arf-fpga (build .*(arty|MyBoard)|flash .*--cable)",
    r"arf-fpga simulate \S+ --spec \S+$",
)
SLOW_PAGES = {DOCS / "guides" / "alveo.md", DOCS / "guides" / "boards.md"}  # each compiles a core of its own


def matches(patterns, command):
    return any(re.match(pattern, command) for pattern in patterns)


def runs():
    """A quick run of each page, and a slow one of those that the quick run leaves something out of."""
    for page in filter(blocks, PAGES):
        if page not in SLOW_PAGES:
            yield pytest.param(page, False, id=title(page))
        if page in {*SLOW_PAGES, REALLY_ROUTED} or any(matches(SLOW, command) for command in commands(page)):
            yield pytest.param(page, True, id=f"{title(page)}-whole", marks=pytest.mark.slow)


def provide_files(reader):
    """What the first tutorial leaves for the other pages, and the files that they take to be the reader's."""
    for command in commands(FIRST_TUTORIAL):
        if command.endswith(("> pump.csv", "-o forest.toml")):
            reader.run(command)
    shutil.copy("pump.csv", "data.csv")
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 256, (500, 4)), columns=list("abcd"))
    table.assign(y=table.a > 99).to_csv("bytes.csv", index=False)


@pytest.mark.parametrize(("page", "whole"), list(runs()))
def test_the_examples_run(page, whole, tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(CHECKOUT / "examples", "examples")
    skipped = [*NOT_RUN, *(() if whole else SLOW)]
    with Equipment(monkeypatch, tmp_path_factory.mktemp("tools")) as equipment:
        if not (whole and page == REALLY_ROUTED):
            equipment.route_a_stand_in()
        reader = Reader(equipment, skips=lambda command: matches(skipped, command))
        if page != FIRST_TUTORIAL:
            provide_files(reader)
        for block in blocks(page):
            print(f"{title(page)}:{block.line}")  # the last of these is the block that failed
            reader.follow(block)


@pytest.mark.parametrize("pattern", [*NOT_RUN, *SLOW])
def test_each_exception_is_still_needed(pattern):
    assert any(re.match(pattern, command) for page in PAGES for command in commands(page))
