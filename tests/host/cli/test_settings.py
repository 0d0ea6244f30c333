"""`settings` lists what the specification accepts, and what `estimate` says of it."""

import re

import pytest

from arf_fpga import ArfError
from arf_fpga.cli.commands.settings.costs import COSTS, PRESET_MEANINGS
from arf_hdl.spec import PRESETS, Hardware, Learner
from arf_hdl.spec.presets import choose_settings
from command_line import as_json, succeed

KEYS = [*Learner.model_fields, *Hardware.model_fields]


def test_every_key_and_preset_is_listed_with_its_words():
    assert (set(COSTS), set(PRESET_MEANINGS)) == (set(KEYS), set(PRESETS))
    listed, text = as_json("settings"), " ".join(succeed("settings").stdout.split())
    assert [setting["key"] for setting in listed["settings"]] == KEYS
    for setting in listed["settings"]:
        assert all(setting[part] and setting[part] in text for part in ("key", "meaning", "range", "cost"))
    for preset, (name, settings) in zip(listed["presets"], PRESETS.items(), strict=True):
        assert preset["name"] == name and settings.items() <= preset["settings"].items()
        assert preset["meaning"] in text


def test_the_ranges_are_those_that_set_accepts():
    ranges = {setting["key"]: setting["range"] for setting in as_json("settings")["settings"]}
    assert ranges["split_delta"] == "a number above 0 and below 1"
    assert ranges["background"] == "true or false"
    assert ranges["statistics_banks"] == "0, 1, 2 or 4"
    assert ranges["grace"] == "a power of two from 16 to 256"
    for key, text in ranges.items():
        if match := re.fullmatch(r"a (?:whole number|power of two) from ([\d,]+) to ([\d,]+)", text):
            least, most = (int(end.replace(",", "")) for end in match.groups())
            for value in (least - 1, 2 * most):
                with pytest.raises(ArfError, match=key):
                    choose_settings(None, None, {key: value})
            for value in (least, most):
                learner, hardware = choose_settings(None, None, {key: value})
                assert (dict(learner) | dict(hardware))[key] == value


def test_costs_are_those_of_estimate_for_the_users_data(tmp_path):
    (tmp_path / "data.csv").write_text("x,y\n" + "".join(f"{row * 7 % 30},c{row % 5}\n" for row in range(60)))
    given = f"{tmp_path / 'data.csv'} --board arty-a7-100"
    listed = as_json(f"settings {given} --trees 4")
    assert (listed["features"], listed["classes"], listed["method"]) == (1, 5, "estimated")
    before, after = (as_json(f"estimate {given} --trees {trees}") for trees in (4, 8))
    step = listed["settings"][0]["step"]
    assert step["value"] == 8
    assert step["changes"] == pytest.approx({name: after[name] - before[name] for name in step["changes"]})
    assert listed["presets"][1]["estimate"].items() <= as_json(f"estimate {given} --preset large").items()
