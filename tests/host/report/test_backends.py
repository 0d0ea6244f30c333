"""Every backend gives the same page, but for its cycles."""

import numpy as np
import pytest

from host.report.pages import Page, run, write_table
from host.sweep.sweeps import sweep
from tiny_forest import BAUD, SPEC

LEARNING = ("confusion", "drifts", "features", "tree")
FRESH = "data.csv --spec forest.toml --label-delay 2"


@pytest.fixture(autouse=True)
def expected(folder):
    random, rows = np.random.default_rng(0), 700
    x, y = random.normal(size=(2, rows))
    labels = np.array(["a", "b", "c"])[np.where(np.arange(rows) < 350, x > 0, 2 * (x <= 0))]
    columns = [x, y, random.choice(["red", "green"], rows), random.integers(0, 2, rows), labels]
    write_table(["x", "y", "colour", "flag", "label"], zip(*columns, strict=True))
    SPEC.save("forest.toml")
    assert run(FRESH)["drift_warnings"]
    return Page()


def assert_equal(page, expected):
    assert page.windows() == expected.windows()
    assert [page[section] for section in LEARNING] == [expected[section] for section in LEARNING]


def test_the_verilog_takes_no_more_cycles_for_a_report(expected):
    figures = run(f"{FRESH} --backend rtl")
    assert_equal(Page(), expected)
    assert figures["cycles"] == run(f"{FRESH} --backend rtl", page=None)["cycles"]
    assert f"Cycles simulated cycles {figures['cycles']:,}" in Page()["hardware"]
    assert "Resources on ulx3s-85f estimated" in Page()["hardware"]
    (row,) = sweep("--spec forest.toml --label-delay 2 --grid trees=2 --backend rtl")["rows"]
    assert (row["cycles_per_sample"], row["cycles_method"]) == (
        round(figures["cycles_per_sample"], 2),
        "simulated",
    )


def test_the_verilog_after_a_checkpoint(expected):
    run(f"{FRESH} --limit 300 --save c", page=None)
    run("data.csv --load c --backend rtl")
    assert Page().windows() == expected.windows()[6:]


def test_a_board(expected, board):
    run(f"{FRESH} --backend serial --port {board.port} --baud {BAUD} --save c")
    assert_equal(Page(), expected)
    assert "Cycles estimated" in Page()["hardware"]


def test_a_card(expected, machine):
    run(f"{FRESH} --backend xrt --xclbin arf.xclbin")
    assert_equal(Page(), expected)
    assert "Cycles counted by the card" in Page()["hardware"]
