"""Named settings, and single settings laid over them."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from arf_hdl.errors import ArfError
from arf_hdl.spec.settings import Hardware, Learner
from arf_hdl.spec.spec import Spec
from arf_hdl.spec.validation import naming_the_field

_LARGE = {
    "trees": 100,
    "lanes": 20,
    "depth": 20,
    "level_nodes": 256,
    "leaves": 2048,
    "slots": 64,
    "delay": 16,
    "queue": 64,
    "reuse_clocks": 2.5,
}
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "large": _LARGE,
    "fast": {**_LARGE, "lanes": 25, "background": False, "depth": 16, "delay": 31, "split_width": 8},
    "ridder": {
        **_LARGE,
        "depth": 11,
        "level_nodes": 2048,
        "tests": 8,
        "poisson_mean": 1.0,
        "grace": 16,
        "split_delta": 0.05,
        "hard_votes": True,
        "warning_delta": 1e-3,
        "drift_delta": 1e-5,
    },
}

_TABLE_OF_SETTING = {
    **dict.fromkeys(Learner.model_fields, "learner"),
    **dict.fromkeys(Hardware.model_fields, "hardware"),
}


def choose_settings(
    base: Spec | None, preset: str | None, settings: Mapping[str, Any]
) -> tuple[Learner, Hardware]:
    """The preset's tables, or else `base`'s, or else the defaults; with the settings laid over them.

    A setting is a field of either table, as `trees` or `learner.trees`. Lanes that are not among the
    settings shrink to the number of trees.
    """
    if preset is None and base is not None:
        tables = {"learner": dict(base.learner), "hardware": dict(base.hardware)}
    elif preset is None or preset in PRESETS:
        tables = _by_table(PRESETS[preset or "default"])
    else:
        raise ArfError(f"there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
    changes = _by_table(settings)
    with naming_the_field("learner"):
        learner = Learner(**tables["learner"] | changes["learner"])
    lanes = min(Hardware(**tables["hardware"]).lanes, learner.trees)
    with naming_the_field("hardware"):
        return learner, Hardware(**tables["hardware"] | {"lanes": lanes} | changes["hardware"])


def configure(spec: Spec, preset: str | None = None, **settings: Any) -> Spec:
    """A copy of `spec` with another preset or other settings."""
    return spec.with_settings(*choose_settings(spec, preset, settings))


def _by_table(settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    tables: dict[str, dict[str, Any]] = {"learner": {}, "hardware": {}}
    for key, value in settings.items():
        prefix, _, field = key.rpartition(".")
        table = _TABLE_OF_SETTING.get(field)
        if table is None or prefix not in ("", table):
            close = [
                f"{_TABLE_OF_SETTING[name]}.{name}" for name in get_close_matches(field, _TABLE_OF_SETTING)
            ]
            remedy = f"did you mean {close[0]}?" if close else f"choose from {', '.join(_TABLE_OF_SETTING)}"
            raise ArfError(f"there is no setting {key!r}; {remedy}")
        tables[table][field] = value
    return tables
