"""The points of a sweep. Each is checked before any is run."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from arf_fpga.request import Request
from arf_fpga.texts import settings_text
from arf_hdl.errors import ArfError
from arf_hdl.spec import BinaryFeature, Hardware, Label, Learner, Spec
from arf_hdl.spec.presets import choose_settings

MOST_POINTS = 100_000
_USUAL_KEYS = {"trees": 1024, "slots": 1024}  # and the most of each
_ORDER = ["preset", *Learner.model_fields, *Hardware.model_fields]
# Settings can be at odds with each other whatever the data, which may take long to read.
_ANY_DATA = Spec(features=(BinaryFeature(name="x"),), label=Label(name="y", classes=("0", "1")))


class Point(NamedTuple):
    choices: dict[str, Any]  # a value for each key of the grid, and last the seed
    request: Request  # as `run` would get it
    learner: Learner
    hardware: Hardware


class Grid:
    """Every combination of the values of `axes`, with `seeds` seeds from the request's on."""

    def __init__(
        self, request: Request, axes: Sequence[tuple[str, Sequence[Any]]], seeds: int | None
    ) -> None:
        self._request = request
        self._saved = Spec.load(request.spec_file) if request.spec_file else None
        self._fixed = {_field(key): value for key, value in request.settings().items()}
        for key, value in self._fixed.items():
            if isinstance(value, str) and "," in value:
                raise ArfError(f"--set takes one value; for several, write --grid {key}={value}")
        values = self._checked(axes) if axes else self._usual_axes()
        if "preset" in values and request.binary is None and not self._saved:
            self._request = replace(request, binary=False)  # so that every preset gets the same features
        if "seed" in values and seeds:
            raise ArfError("--seeds and --grid seed=... both choose the seeds; leave one out")
        first = self._fixed.get("seed", self._saved.learner.seed if self._saved else 0)
        first = choose_settings(None, None, {"seed": first})[0].seed
        seed_values = values.pop("seed", range(first, first + (seeds or 1)))
        self.keys = sorted(values, key=_ORDER.index)
        if (count := math.prod(map(len, [*values.values(), seed_values]))) > MOST_POINTS:
            raise ArfError(
                f"this grid has {count:,} points, and the limit is {MOST_POINTS:,}; give fewer values"
            )
        points = (
            self.point(dict(zip(self.keys, chosen, strict=True)) | {"seed": seed})
            for seed, *chosen in product(seed_values, *(values[key] for key in self.keys))
        )
        self.points = list({settings_text(point.choices): point for point in points}.values())

    def point(self, choices: Mapping[str, Any]) -> Point:
        settings = dict(choices)
        preset = settings.pop("preset", self._request.preset)
        request = replace(
            self._request,
            preset=preset,
            assignments=self._fixed | settings,
            trees=None,
            lanes=None,
            seed=None,
        )
        with naming_the_point(choices):
            learner, hardware = choose_settings(self._saved, preset, request.settings())
            _ANY_DATA.with_settings(learner, hardware)
        validated = {"preset": preset, **dict(learner), **dict(hardware)}  # in which 6 has become 6.0
        return Point({key: validated[key] for key in choices}, request, learner, hardware)

    def _checked(self, axes: Sequence[tuple[str, Sequence[Any]]]) -> dict[str, Sequence[Any]]:
        values: dict[str, Sequence[Any]] = {}
        for name, choices in axes:
            key = _field(name)
            if key in values:
                raise ArfError(f"--grid names {key} twice; give all its values at once, with commas between")
            if key in self._fixed or (key == "preset" and self._request.preset):
                raise ArfError(f"{key} is both in --grid and fixed by another option; leave one out")
            if key not in _ORDER:
                choose_settings(None, None, {name: None})  # which refuses it, and suggests a key
            values[key] = list(map(str, choices)) if key == "preset" else choices
        return values

    def _usual_axes(self) -> dict[str, Sequence[Any]]:
        learner, _ = choose_settings(self._saved, self._request.preset, self._fixed)
        return {
            key: [
                max(getattr(learner, key) // 2, 1),
                getattr(learner, key),
                min(2 * getattr(learner, key), most),
            ]
            for key, most in _USUAL_KEYS.items()
            if key not in self._fixed
        }


@contextmanager
def naming_the_point(choices: Mapping[str, Any]) -> Iterator[None]:
    try:
        yield
    except ArfError as error:
        raise ArfError(f"at {settings_text(choices)}: {error}") from None


def _field(key: str) -> str:
    """`trees` for `learner.trees`. A wrong table stays, to be refused."""
    table, _, field = key.rpartition(".")
    fields = {"learner": Learner.model_fields, "hardware": Hardware.model_fields}
    return field if field in fields.get(table, ()) else key
