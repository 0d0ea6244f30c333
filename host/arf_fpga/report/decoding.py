"""From codes back to the user's names and units."""

from decimal import ROUND_FLOOR, Decimal, localcontext
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_hdl.geometry import Geometry
from arf_hdl.spec import Feature, IntegerFeature, NominalFeature, NumericFeature, ordered_float
from arf_hdl.spec.ordered_float import EXPONENT_BIAS, MANTISSA_BITS, MISSING, ZERO

_DOUBLE_DIGITS = 17
_PLAIN_POWERS = range(-5, 12)  # of ten; other numbers are written with an exponent


class Question(NamedTuple):
    """A branch's test. `subject` and `value` are the user's own text."""

    subject: str
    relation: str
    value: str


def feature_values(feature: Feature, codes: NDArray[np.uint32]) -> NDArray[np.float64]:
    """Numbers in the user's units, and NaN where they are missing. Categories keep their codes."""
    if isinstance(feature, NumericFeature):
        return np.where(codes == MISSING, np.nan, _inner_edge(feature, codes))
    values = codes.astype(np.float64)
    if isinstance(feature, IntegerFeature):
        values[values > feature.maximum] -= 2**feature.bits
    return values


def feature_name(geometry: Geometry, number: int) -> str:
    inputs = geometry.spec.features
    if number < len(inputs):
        return inputs[number].name
    return f"usual label of {inputs[geometry.summarised[number - len(inputs)]].name}"


def question(geometry: Geometry, number: int, threshold: int) -> Question:
    """Of the trees' feature `number`. Rows that answer yes go left."""
    spec, name = geometry.spec, feature_name(geometry, number)
    if number >= len(spec.features):
        return _category(name, ("", *spec.label.names), threshold, "is not known yet")
    feature = spec.features[number]
    if isinstance(feature, NumericFeature):
        return Question(name, "≤", _number_text(_round_threshold(feature, threshold)))
    if isinstance(feature, IntegerFeature):
        return Question(name, "≤", str(threshold + feature.minimum))  # the trees see its sign bit flipped
    if isinstance(feature, NominalFeature):
        return _category(name, ("", *feature.names), threshold, "is missing or unknown")
    return _category(name, ("", *feature.names), threshold + 1, "has a spare code")


def _category(name: str, values: tuple[str, ...], code: int, otherwise: str) -> Question:
    return Question(name, "=", values[code]) if 0 < code < len(values) else Question(name, otherwise, "")


def _inner_edge(feature: NumericFeature, codes: Any) -> NDArray[np.float64]:
    """Of the values that have a code, the one nearest the center."""
    offsets = np.asarray(codes, np.int64) - ZERO
    exponents, mantissas = np.divmod(np.abs(offsets), 2**MANTISSA_BITS)
    scaled = np.sign(offsets) * np.ldexp(1 + mantissas / 2**MANTISSA_BITS, exponents - EXPONENT_BIAS)
    with np.errstate(over="ignore"):
        return feature.center + feature.scale * scaled


def _round_threshold(feature: NumericFeature, code: int) -> float:
    """Among the values with this code and the fewest decimals, the highest; so whole numbers are exact."""
    if code in (ZERO, MISSING):
        return feature.center
    top = float(_inner_edge(feature, code + (code > ZERO)))
    if not np.isfinite(top):
        return top
    with localcontext(prec=400):  # any double, to the unit
        for decimals in range(max(_DOUBLE_DIGITS - Decimal(top).adjusted(), 1)):
            unit = Decimal(10) ** -decimals
            floor = Decimal(top).quantize(unit, ROUND_FLOOR)
            candidates = np.array([float(floor + unit), float(floor), float(floor - unit)])
            if (fit := ordered_float.encode(candidates, feature.center, feature.scale) == code).any():
                return float(candidates[fit][0])
    return top


def _number_text(number: float) -> str:
    if number and Decimal(number).adjusted() not in _PLAIN_POWERS:
        return np.format_float_scientific(number, trim="-")
    return np.format_float_positional(number + 0.0, trim="-")
