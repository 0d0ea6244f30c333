"""The forests and boards that the tests of the estimate share."""

from arf_boards.boards import BOARDS
from arf_hdl.spec import IntegerFeature, Label, NumericFeature, Spec, configure

SPEC = Spec(
    features=tuple(NumericFeature(name=f"x{n}") for n in range(8)), label=Label(name="y", classes=("a", "b"))
)
NARROW = Spec(features=tuple(IntegerFeature(name=f"x{n}", bits=8) for n in range(4)), label=SPEC.label)
LARGE = configure(SPEC, "large")
ULX3S, CARD = BOARDS["ulx3s-85f"], BOARDS["alveo-u55c"]
