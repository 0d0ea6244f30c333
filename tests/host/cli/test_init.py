"""`init`. Fitting to a board is in test_targets.py."""

from pathlib import Path

from arf_fpga import Spec
from command_line import as_json, invoke


def test_init_writes_what_it_prints():
    result = invoke(
        "init data.csv --integer id=u10 --preset large --trees 4 "
        "--set background=false --set hardware.tag_bits=3"
    )
    assert "'y', with 2 classes: 'high', 'low'" in result.stdout
    spec = Spec.load("forest.toml")
    assert (spec.features[1].bits, spec.learner.background, spec.learner.depth) == (10, False, 20)
    assert (spec.hardware.lanes, spec.hardware.tag_bits) == (4, 3)


def test_init_replaces_a_file_only_when_forced():
    Path("forest.toml").write_text("mine")
    assert "--force" in invoke("init data.csv").stderr
    assert Path("forest.toml").read_text() == "mine"
    assert as_json("init data.csv --force")["label"]["name"] == Spec.load("forest.toml").label.name
