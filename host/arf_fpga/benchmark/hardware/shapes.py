"""Made-up cores of many shapes: some to fit the estimator's prices to, and others to test them on."""

from typing import Any

from arf_hdl.spec import BinaryFeature, IntegerFeature, Label, NominalFeature, NumericFeature, Spec, configure


def _shape(
    classes: int, numeric: int = 0, binary: int = 0, nominal: int = 0, narrow: int = 0, **settings: Any
) -> Spec:
    features = (
        *(NumericFeature(name=f"numeric{n}") for n in range(numeric)),
        *(BinaryFeature(name=f"binary{n}") for n in range(binary)),
        *(NominalFeature(name=f"nominal{n}", values=tuple("abcde")) for n in range(nominal)),
        *(IntegerFeature(name=f"narrow{n}", bits=8) for n in range(narrow)),
    )
    label = Label(name="label", classes=tuple(map(str, range(classes))))
    return configure(Spec(features=features, label=label), **settings)


_TINY = {"level_nodes": 8, "leaves": 16, "slots": 4, "split_width": 2, "queue": 4, "background": False}
_SMALL = [
    _shape(2, narrow=2, trees=1, depth=3, tests=4, delay=2, **_TINY),
    _shape(3, numeric=3, trees=4, depth=6, tests=6, delay=4, **_TINY),
    _shape(2, binary=12, trees=16, depth=4, tests=8, split_width=2),
]
_LARGER = [
    _shape(2, numeric=4, depth=20, trees=6, tests=4),
    _shape(2, numeric=40, depth=8, tests=4, trees=8, split_width=2),
    _shape(2, numeric=16, depth=3, trees=5),
    _shape(3, binary=64, depth=5, tests=48, trees=4, delay=4, split_width=8),
    _shape(16, narrow=4, depth=4, tests=4, trees=8, split_width=2),
    _shape(6, nominal=8, depth=6, tests=16, trees=5, split_width=16),
    _shape(2, narrow=3, depth=4, tests=4, trees=64, slots=8),
    _shape(4, narrow=6, depth=10, tests=12, trees=2, delay=31, background=False),
    _shape(2, numeric=2, binary=6, depth=5, tests=8, trees=30, lanes=6, split_width=2),
    _shape(9, nominal=4, binary=4, depth=6, tests=8, trees=12, lanes=4, delay=24),
]

# A family with few designs takes its prices from its relative, scaled.
FITTED = {"ecp5": _SMALL + _LARGER, "xcup": _SMALL + _LARGER, "ice40": _SMALL, "xc7": _SMALL[1:]}
RELATIVES = {"ice40": "ecp5", "xc7": "xcup"}

HELD_OUT = {
    "ice40": [_shape(2, narrow=3, nominal=1, trees=2, depth=4, tests=4, delay=1, **_TINY)],
    "ecp5": [
        _shape(5, numeric=24, nominal=6, trees=20, lanes=2, depth=9, tests=16),
        _shape(30, narrow=5, trees=3, depth=7, tests=10, background=False),
    ],
    "xc7": [_shape(4, numeric=9, binary=10, trees=12, depth=10)],
}
