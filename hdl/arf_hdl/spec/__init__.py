"""The specification that sizes the model and the gateware. It imports without Amaranth or numba."""

from arf_hdl.spec.features import (
    MAX_CATEGORIES,
    MAX_CLASSES,
    BinaryFeature,
    Categorical,
    Feature,
    IntegerFeature,
    Label,
    NominalFeature,
    NumericFeature,
)
from arf_hdl.spec.presets import PRESETS, configure
from arf_hdl.spec.reading import Reading
from arf_hdl.spec.settings import Hardware, Learner
from arf_hdl.spec.spec import MAX_FEATURES, Spec

__all__ = [
    "MAX_CATEGORIES",
    "MAX_CLASSES",
    "MAX_FEATURES",
    "PRESETS",
    "BinaryFeature",
    "Categorical",
    "Feature",
    "Hardware",
    "IntegerFeature",
    "Label",
    "Learner",
    "NominalFeature",
    "NumericFeature",
    "Reading",
    "Spec",
    "configure",
]
