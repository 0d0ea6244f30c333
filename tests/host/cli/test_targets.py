"""--board, --family and --budget, in `boards`, `estimate`, `init` and the commands that must fit."""

from pathlib import Path

import pytest

from arf_boards.boards import BOARDS
from arf_hdl.spec import Spec
from command_line import as_json, invoke, succeed


@pytest.fixture(autouse=True)
def data(folder):
    Path("data.csv").write_text("a,b,y\n" + "".join(f"{n / 7},{n % 9},{n % 2}\n" for n in range(50)))


def test_boards_lists_each_with_its_chip():
    assert [board["name"] for board in as_json("boards")["boards"]] == list(BOARDS)
    assert "83,640 LUTs" in invoke("boards").stdout


def test_estimate_has_the_promised_keys():
    found = as_json("estimate data.csv --board ulx3s-85f --clock 50")
    assert all(found[key] > 0 for key in ("lut", "ff", "bram", "dsp"))
    assert (found["uram"], found["fits"], found["method"]) == (0, True, "estimated")
    assert found["core_samples_per_second"] == pytest.approx(50e6 / found["cycles_per_sample"], rel=0.01)
    assert found["link_samples_per_second"] < found["core_samples_per_second"]


def test_estimate_answers_for_a_forest_that_does_not_fit_and_says_what_to_lower():
    assert as_json("estimate data.csv --family xcup --budget lut=1000")["fits"] is False
    result = invoke("estimate data.csv --trees 200")
    assert result.exit_code == 0
    assert "lower it with --set" in result.stderr


@pytest.mark.parametrize(
    "command", ["estimate --synthesize", "generate -o core", "build -o core", "run", "simulate"]
)
def test_a_forest_that_cannot_fit_is_refused_before_any_tool_runs(command):
    result = invoke(f"{command} data.csv --preset large --board ulx3s-25f")
    assert result.exit_code == 1
    assert "ulx3s-25f has" in result.stderr and "--set" in result.stderr
    assert not Path("core").exists()


def test_init_fits_the_board_and_says_what_limited_it():
    result = invoke("init data.csv --board ulx3s-85f --seed 5")
    assert "forest limited by  block RAMs" in result.stdout
    spec = Spec.load("forest.toml")
    assert spec.learner.trees > 10 and spec.learner.seed == 5
    assert as_json("estimate --spec forest.toml --board ulx3s-85f")["fits"]


def test_init_goes_no_further_than_a_preset_and_keeps_named_settings():
    assert as_json("init data.csv --board ulx3s-85f --preset default")["learner"]["trees"] == 10
    assert as_json("init data.csv --force --board alveo-u55c --lanes 20")["hardware"]["lanes"] == 20
    learner = as_json("init data.csv --force --board ulx3s-25f --trees 30 --set learner.depth=14")["learner"]
    assert (learner["trees"], learner["depth"]) == (30, 14)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--board ulx3s", "no board 'ulx3s'; choose from"),
        ("--board ulx3s-25f --budget bram=50", "has room for 48 block RAMs"),
        ("--family virtex2", "no FPGA family"),
        ("--budget luts=5", "no resource 'luts'"),
        ("--budget lut=10k", "must be a whole number"),
        ("--board icebreaker --family ecp5", "is of the family ice40"),
    ],
)
def test_a_bad_target_is_named(options, cause):
    result = invoke(f"estimate data.csv {options}")
    assert result.exit_code == 1 and cause in result.stderr


@pytest.mark.parametrize("command", ["init", "estimate"])
def test_a_board_without_external_memory_takes_no_banks(command):
    options = "led-abrupt-2 --board ulx3s-85f --set statistics_banks=4"
    assert "only an Alveo card" in invoke(f"{command} {options}").stderr


def test_without_a_board_every_estimate_of_external_statistics_is_for_a_card():
    forest = "data.csv --set statistics_banks=4"
    assert as_json(f"estimate {forest}")["board"] == as_json(f"settings {forest}")["board"] == "alveo-u55c"
    succeed(f"run {forest} --report page.html")
    assert "Resources on alveo-u55c" in Path("page.html").read_text(encoding="utf-8")
