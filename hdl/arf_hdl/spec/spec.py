"""The whole specification, and its TOML file."""

import tomllib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from arf_hdl.errors import ArfError
from arf_hdl.spec import toml_text
from arf_hdl.spec.features import Categorical, Feature, Label, Names, require_unique
from arf_hdl.spec.reading import Reading
from arf_hdl.spec.settings import Hardware, Learner, Table
from arf_hdl.spec.validation import naming_the_field

FORMAT = 1
MAX_FEATURES = 2048
MAX_SAMPLE_BITS = 32768


class Spec(Table):
    """Everything that decides how rows are coded, what is learnt from them, and the gateware that does it."""

    features: tuple[Annotated[Feature, Field(discriminator="kind")], ...] = Field(
        strict=False, min_length=1, max_length=MAX_FEATURES
    )
    label: Label
    ignore: Names = Field((), description="Columns of the data that are neither features nor the label.")
    grow: bool = Field(
        False, description="Whether the model adds codes when the spare ones run out. Gateware cannot."
    )
    reading: Reading = Reading()
    learner: Learner = Learner()
    hardware: Hardware = Hardware()

    @model_validator(mode="after")
    def _columns_are_unique(self) -> Self:
        try:
            require_unique(self.columns)
        except ValueError as error:
            raise ValueError(f"features, label.name and ignore: {error}") from None
        return self

    @model_validator(mode="after")
    def _every_lane_has_a_tree(self) -> Self:
        if self.hardware.lanes > self.learner.trees:
            raise ValueError(
                f"hardware.lanes ({self.hardware.lanes}) must not exceed learner.trees ({self.learner.trees})"
            )
        return self

    @model_validator(mode="after")
    def _a_compact_core_is_plain(self) -> Self:
        if self.hardware.is_compact and (self.hardware.lanes > 1 or self.learner.background):
            raise ValueError("hardware.queue = 1 needs hardware.lanes = 1 and learner.background = false")
        return self

    @model_validator(mode="after")
    def _a_sample_fits_a_bus(self) -> Self:
        if (bits := sum(feature.bits for feature in self.features)) > MAX_SAMPLE_BITS:
            raise ValueError(
                f"features: their codes take {bits:,} bits, and the limit is {MAX_SAMPLE_BITS:,}"
            )
        return self

    @property
    def columns(self) -> list[str]:
        return [*(feature.name for feature in self.features), self.label.name, *self.ignore]

    @property
    def categoricals(self) -> dict[str, Categorical]:
        """The binary and nominal features, and the label."""
        return {c.name: c for c in (*self.features, self.label) if isinstance(c, Categorical)}

    def with_fields(self, **fields: Any) -> Self:
        with naming_the_field():
            return self.model_validate(dict(self) | fields)

    def with_settings(self, learner: Learner, hardware: Hardware) -> Self:
        return self.with_fields(learner=learner, hardware=hardware)

    def with_columns(self, changes: Mapping[str, Mapping[str, Any]]) -> Self:
        """A copy in which the named features, or the label, have other values in some fields."""
        columns = []
        for column in (*self.features, self.label):
            if column.name in changes:
                with naming_the_field(f"column {column.name!r}"):
                    column = column.model_validate({**dict(column), **changes[column.name]})
            columns.append(column)
        return self.with_fields(features=tuple(columns[:-1]), label=columns[-1])

    def to_toml(self) -> str:
        lines = [
            *toml_text.comment("An arf-fpga specification. Edit it, and pass it to any command with --spec."),
            f"format = {FORMAT}",
            "",
            *toml_text.fields(self, ["ignore", "grow"]),
            *(toml_text.section("reading", self.reading) if self.reading != Reading() else ()),
            *toml_text.section("learner", self.learner),
            *toml_text.section("hardware", self.hardware),
            *toml_text.section("label", self.label),
            *toml_text.feature_sections(self.features),
        ]
        return "\n".join(lines) + "\n"

    @classmethod
    def from_toml(cls, text: str) -> Self:
        try:
            document = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise ArfError(f"not valid TOML: {error}") from None
        version = document.pop("format", None)
        if type(version) is not int or version < 1:
            raise ArfError(f"format: a specification must begin with `format = {FORMAT}`")
        if version > FORMAT:
            raise ArfError(f"format: {version} is newer than this version reads ({FORMAT}); upgrade arf-fpga")
        with naming_the_field():
            return cls.model_validate(document)

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_text(self.to_toml(), encoding="utf-8", newline="\n")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        try:
            return cls.from_toml(Path(path).read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise ArfError(f"{path}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise ArfError(f"{path}: not a specification, which is TOML text in UTF-8") from None
        except ArfError as error:
            raise ArfError(f"{path}: {error}") from None
