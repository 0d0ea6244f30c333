"""The columns of a stream: the four kinds of feature, and the label."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field, StrictStr

from arf_hdl.spec import ordered_float
from arf_hdl.spec.settings import Table

MAX_CATEGORIES = 65_535
MAX_CLASSES = 256


def require_unique(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{name!r} appears {count} times; names must be unique")


def _unique(names: tuple[str, ...]) -> tuple[str, ...]:
    require_unique(names)
    return names


# Not strict, so that a TOML array or a list becomes the tuple.
Names = Annotated[tuple[StrictStr, ...], Field(strict=False), AfterValidator(_unique)]


class Column(Table):
    name: str = Field(min_length=1)


class NumericFeature(Column):
    """(x - center) / scale as a 16-bit ordered float. Missing sits just above the center."""

    kind: Literal["numeric"] = "numeric"
    center: float = Field(0.0, allow_inf_nan=False)
    scale: float = Field(1.0, gt=0, allow_inf_nan=False)

    bits: ClassVar[int] = ordered_float.BITS
    ordered: ClassVar[bool] = True
    signed: ClassVar[bool] = False


class BinaryFeature(Column):
    """0 for the first of two values, and for missing; 1 for the second."""

    kind: Literal["binary"] = "binary"
    values: Names = Field(("0", "1"), min_length=2, max_length=2)

    bits: ClassVar[int] = 1
    ordered: ClassVar[bool] = False
    signed: ClassVar[bool] = False


class NominalFeature(Column):
    """The position among the values, from 1. Missing and unseen values are 0."""

    kind: Literal["nominal"] = "nominal"
    values: Names = Field(min_length=1, max_length=MAX_CATEGORIES)

    ordered: ClassVar[bool] = False
    signed: ClassVar[bool] = False

    @property
    def bits(self) -> int:
        return len(self.values).bit_length()


class IntegerFeature(Column):
    """The value itself in `bits` bits, in two's complement if signed. Missing is 0."""

    kind: Literal["integer"] = "integer"
    bits: int = Field(ge=1, le=32)
    signed: bool = False

    ordered: ClassVar[bool] = True

    @property
    def type(self) -> str:
        """As `--integer` spells it."""
        return f"{'s' if self.signed else 'u'}{self.bits}"

    @property
    def minimum(self) -> int:
        return -(1 << (self.bits - 1)) if self.signed else 0

    @property
    def maximum(self) -> int:
        return self.minimum + (1 << self.bits) - 1


# Every kind has `bits` (the width of its code), `ordered` (tests are x <= t, else x == t) and `signed`.
Feature = NumericFeature | BinaryFeature | NominalFeature | IntegerFeature


class Label(Column):
    """The column to predict."""

    classes: Names = Field(
        min_length=2, max_length=MAX_CLASSES, description="A class's index is its position here, from 0."
    )
