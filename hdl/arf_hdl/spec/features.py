"""The columns of a stream: the four kinds of feature, and the label."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, StrictStr, model_validator

from arf_hdl.spec import ordered_float
from arf_hdl.spec.settings import Table

MAX_CATEGORIES = 65_535
MAX_CLASSES = 256


def require_unique(names: Sequence[str]) -> Sequence[str]:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{name!r} appears {count} times; names must be unique")
    return names


# Not strict, so that a TOML array or a list becomes the tuple.
Names = Annotated[tuple[StrictStr, ...], Field(strict=False), AfterValidator(require_unique)]


class Column(Table):
    name: str = Field(min_length=1)


class Categorical(Column):
    """A column with a code for each value that it declares, and `spare` codes for values that come later.

    `adopted` names the spare codes that are taken so far. It never changes the hardware.
    """

    spare: int = Field(0, ge=0)
    adopted: Names = ()

    fewest: ClassVar[int] = 1
    most: ClassVar[int] = MAX_CATEGORIES
    first_code: ClassVar[int] = 0

    @property
    def declared(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def names(self) -> tuple[str, ...]:
        """Of the codes in use, from `first_code` on."""
        return self.declared + self.adopted

    @property
    def count(self) -> int:
        """The codes for values, in use or not."""
        return len(self.declared) + self.spare

    @model_validator(mode="after")
    def _codes_suffice(self) -> Self:
        if not self.fewest <= self.count <= self.most:
            bound = f"at least {self.fewest}" if self.count < self.fewest else f"at most {self.most}"
            raise ValueError(f"must have {bound} values, counting the spare ones, not {self.count}")
        if len(self.adopted) > self.spare:
            raise ValueError(f"has adopted {len(self.adopted)} values, but only {self.spare} codes are spare")
        require_unique(self.names)
        return self


class NumericFeature(Column):
    """(x - center) / scale as a 16-bit ordered float. Missing sits just above the center."""

    kind: Literal["numeric"] = "numeric"
    center: float = Field(0.0, allow_inf_nan=False)
    scale: float = Field(1.0, gt=0, allow_inf_nan=False)

    bits: ClassVar[int] = ordered_float.BITS
    ordered: ClassVar[bool] = True
    signed: ClassVar[bool] = False


class _CategoricalFeature(Categorical):
    kind: str  # before `values`, as in the file and in the specification's hash
    values: Names

    ordered: ClassVar[bool] = False
    signed: ClassVar[bool] = False

    @property
    def declared(self) -> tuple[str, ...]:
        return self.values


class BinaryFeature(_CategoricalFeature):
    """0 for the first of two values, and for missing; 1 for the second. Spare codes follow."""

    kind: Literal["binary"] = "binary"
    values: Names = Field(("0", "1"), min_length=2, max_length=2)

    @property
    def bits(self) -> int:
        return (self.count - 1).bit_length()


class NominalFeature(_CategoricalFeature):
    """The position among the values, from 1. A new value takes a spare code, or else 0, as missing does."""

    kind: Literal["nominal"] = "nominal"
    values: Names = Field(max_length=MAX_CATEGORIES)

    first_code: ClassVar[int] = 1

    @property
    def bits(self) -> int:
        return self.count.bit_length()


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


class Label(Categorical):
    """The column to predict."""

    classes: Names = Field(
        max_length=MAX_CLASSES, description="A class's index is its position here, from 0."
    )
    spare: int = Field(
        0, ge=0, description="Indexes kept for classes that come later. Each costs as much as a class."
    )

    fewest: ClassVar[int] = 2
    most: ClassVar[int] = MAX_CLASSES

    @property
    def declared(self) -> tuple[str, ...]:
        return self.classes
