"""Every setting and preset, as the specification's own fields and the estimate give them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, get_args

from pydantic import ValidationError

from arf_boards.boards import Board
from arf_boards.estimate import estimate
from arf_fpga.cli.commands.settings.costs import COSTS, PRESET_MEANINGS
from arf_hdl.errors import ArfError
from arf_hdl.spec import PRESETS, Hardware, Label, Learner, NumericFeature, Spec, configure
from arf_hdl.spec.settings import PowerOfTwo

TABLES: dict[str, Any] = {"learner": Learner, "hardware": Hardware}
EXAMPLE = Spec(
    features=tuple(NumericFeature(name=f"x{number}") for number in range(8)),
    label=Label(name="y", classes=("0", "1")),
)
_FEW = 8
_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}


def describe_settings(spec: Spec, board: Board) -> list[dict[str, Any]]:
    """`value` is that of `spec`, and `step` the estimate's answer to one change of it."""
    present = estimated(spec, board)
    described = []
    for table, model in TABLES.items():
        for key, schema in model.model_json_schema()["properties"].items():
            field, value = model.model_fields[key], getattr(getattr(spec, table), key)
            described.append(
                {
                    "key": key,
                    "table": table,
                    "meaning": field.description,
                    "type": schema.get("type"),
                    "range": _range(model, key, schema),
                    "default": field.default,
                    "value": value,
                    "cost": COSTS[key],
                    "step": _step(spec, board, present, key, value),
                }
            )
    return described


def describe_presets(spec: Spec, board: Board) -> list[dict[str, Any]]:
    """Each with all of its settings. Its `estimate` is None if it is too large for the data of `spec`."""
    described = []
    for name in PRESETS:
        preset, figures = configure(EXAMPLE, name), None
        with suppress(ArfError):
            figures = estimated(configure(spec, name), board)
        settings = dict(preset.learner) | dict(preset.hardware)
        described.append(
            {"name": name, "meaning": PRESET_MEANINGS[name], "settings": settings, "estimate": figures}
        )
    return described


def estimated(spec: Spec, board: Board) -> dict[str, Any]:
    found = estimate(spec, board)
    return {
        **found.resources._asdict(),
        "cycles_per_sample": round(found.cycles_per_sample, 2),
        "fits": found.fits,
    }


def _range(model: Any, key: str, schema: dict[str, Any]) -> str:
    if schema.get("type") == "boolean":
        return "true or false"
    if choices := schema.get("enum") or _few_choices(model, key, schema):
        return f"{', '.join(map(str, choices[:-1]))} or {choices[-1]}"
    kind = "a whole number" if schema.get("type") == "integer" else "a number"
    if any(rule in model.model_fields[key].metadata for rule in get_args(PowerOfTwo)):
        kind = "a power of two"
    if "minimum" in schema and "maximum" in schema:
        return f"{kind} from {schema['minimum']:,} to {schema['maximum']:,}"
    bounds = [f"{word} {schema[bound]:,}" for bound, word in _BOUNDS.items() if bound in schema]
    return f"{kind} {' and '.join(bounds)}".strip()


def _few_choices(model: Any, key: str, schema: dict[str, Any]) -> list[int]:
    """Found by trying each, since a validator may leave gaps."""
    choices = []
    if schema.get("type") == "integer" and schema.get("maximum", _FEW) < _FEW:
        for value in range(schema["minimum"], schema["maximum"] + 1):
            with suppress(ValidationError):
                choices.append(getattr(model(**{key: value}), key))
    return choices


def _step(spec: Spec, board: Board, present: dict[str, Any], key: str, value: Any) -> dict[str, Any] | None:
    """None if the estimate does not depend on the setting, or it cannot change alone."""
    for other in _neighbours(value):
        with suppress(ArfError):
            figures = estimated(configure(spec, **{key: other}), board)
            changes = {name: round(figures[name] - present[name], 2) for name in present if name != "fits"}
            if any(changes.values()):
                return {"value": other, "changes": changes}
    return None


def _neighbours(value: Any) -> Iterator[Any]:
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int):
        yield from (2 * value or 1, value // 2, value // 4)
