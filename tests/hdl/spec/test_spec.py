import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arf_hdl.errors import ArfError
from arf_hdl.spec import (
    BinaryFeature,
    Hardware,
    IntegerFeature,
    Label,
    Learner,
    NominalFeature,
    NumericFeature,
    Spec,
    configure,
)
from sim.core.scenario import small_spec

FORMAT_1 = Path(__file__).with_name("format_1.toml")
SPEC = Spec.load(FORMAT_1)


def test_format_1_still_opens():
    assert SPEC.features == (
        NumericFeature(name="temperature", center=21.5, scale=16),
        BinaryFeature(name="door", values=("shut", "open")),
        NominalFeature(name="site", values=("north", "east", "south", "west")),
        IntegerFeature(name="adc", bits=12, signed=True),
    )
    assert SPEC.label == Label(name="state", classes=("idle", "busy", "broken"))
    assert (SPEC.ignore, SPEC.learner.trees, SPEC.hardware.lanes) == (("id",), 6, 2)


def test_each_kind_describes_its_code():
    codes = [(feature.bits, feature.ordered, feature.signed) for feature in SPEC.features]
    assert codes == [(16, True, False), (1, False, False), (3, False, False), (12, True, True)]


def test_every_setting_is_written_with_its_comment():
    text = SPEC.to_toml()
    for name, field in (Learner.model_fields | Hardware.model_fields).items():
        assert f"{field.description.splitlines()[-1]}\n{name} = " in text


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.lists(st.text(min_size=1), min_size=3, max_size=20, unique=True),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_any_text_survives_the_file(names, center):
    values = (*names, '\x7f\x1b"\\\n# größe' * 9)
    spec = Spec(
        features=(NominalFeature(name=names[0], values=values), NumericFeature(name=names[1], center=center)),
        label=Label(name=names[2], classes=values),
        ignore=names[3:],
    )
    assert Spec.from_toml(spec.to_toml()) == spec


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("trees = 6", "trees = 0", r"learner\.trees: .* 1, not 0"),
        ("trees = 6", 'trees = "6"', r"learner\.trees: .*integer"),
        ("trees = 6", "tress = 6", r"learner\.tress: there is no such field"),
        ("trees = 6", "trees = ", "line 6"),
        ("slots = 16", "slots = 12", r"learner\.slots: must be a power of two"),
        ("lanes = 2", "lanes = 7", r"hardware\.lanes \(7\) must not exceed learner\.trees \(6\)"),
        ("scale = 16.0", "scale = 0", r"features\[0\].*scale"),
        ("center = 21.5", "center = nan", r"features\[0\].*center"),
        ('"shut", "open"', '"shut"', r"features\[1\].*values"),
        ('"east"', '"west"', r"features\[2\].*'west' appears 2 times"),
        ("bits = 12", "bits = 33", r"features\[3\].*bits"),
        ('kind = "integer"', 'kind = "int"', r"features\[3\]\.kind"),
        ('name = "door"', 'name = "state"', "'state' appears 2 times"),
        ('"idle", "busy", ', "", "label: .*at least 2"),
        ("format = 1", "format = 2\nnovelty = 1", "format: 2 is newer"),
        ("format = 1", "", "format = 1"),
    ],
)
def test_errors_name_the_field(tmp_path, old, new, message):
    path = tmp_path / "forest.toml"
    path.write_text(FORMAT_1.read_text().replace(old, new))
    with pytest.raises(ArfError, match=f"forest.toml: .*{message}") as error:
        Spec.load(path)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("build", "most"),
    [
        (lambda names: Label(name="y", classes=names), 256),
        (lambda names: NominalFeature(name="x", values=names), 65_535),
        (lambda names: Spec(features=[BinaryFeature(name=name) for name in names], label=SPEC.label), 2048),
    ],
)
def test_limits(build, most):
    names = [str(number) for number in range(most + 1)]
    build(names[:most])
    with pytest.raises(ValueError, match=f"at most {most}"):
        build(names)


def test_presets_give_way_to_settings():
    fast = configure(SPEC, "fast", **{"learner.depth": 9})
    assert (fast.learner.trees, fast.learner.background, fast.learner.depth) == (100, False, 9)
    assert (fast.hardware.lanes, fast.features) == (25, SPEC.features)
    assert configure(SPEC, "default").learner == Learner()
    assert configure(SPEC, seed=9).learner.trees == 6


def test_only_lanes_that_were_not_asked_for_shrink():
    assert configure(SPEC, "large", trees=7).hardware.lanes == 7
    with pytest.raises(ArfError, match=r"hardware\.lanes"):
        configure(SPEC, "large", trees=7, lanes=8)


def test_unknown_names_get_a_suggestion():
    with pytest.raises(ArfError, match=r"did you mean learner\.depth"):
        configure(SPEC, dept=3)
    with pytest.raises(ArfError, match="default, large, fast"):
        configure(SPEC, "huge")


def test_imports_without_amaranth_or_numba():
    code = "import sys, arf_hdl.spec; print({'amaranth', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("settings", [{"background": True}, {"background": False, "lanes": 2}])
def test_a_compact_core_has_one_lane_and_no_background_trees(settings):
    with pytest.raises(ArfError, match="queue = 1 needs"):
        small_spec(queue=1, **settings)
