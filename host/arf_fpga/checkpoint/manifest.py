"""The manifest of format 2, which adds settings, spare codes and the pool of retired trees to format 1.

Users keep checkpoints. A change to these records, to the state's regions or to the specification's fields is
a new format, and `Checkpoint.load` must then convert the older ones.
"""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field

from arf_hdl.state.regions import Region

FORMAT = 2

Count = Annotated[int, Field(ge=0, lt=2**53)]  # exact in any JSON reader
Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
LabelValue = bool | int | float | str


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


class Versioned(Record):
    """What the manifest of every format has."""

    model_config = ConfigDict(extra="ignore")

    format: int = Field(ge=1)
    written_by: str = Field(pattern="^[ -~]{1,80}$")


class FieldLayout(Record):
    name: str
    widths: list[int]
    signed: bool


class RegionLayout(Record):
    """Enough to decode a region without the code that wrote it."""

    members: int
    rows: int
    words: int
    fields: list[FieldLayout]

    @classmethod
    def of(cls, region: Region) -> Self:
        fields = [
            FieldLayout(name=field.name, widths=field.widths, signed=field.ranges[0].start < 0)
            for field in region.fields
        ]
        return cls(members=region.members, rows=region.rows, words=region.words, fields=fields)


class Schedule(Record):
    label_delay: Count
    label_fraction: float = Field(ge=0, le=1)
    recency: bool
    draws: Count  # from the generator that chooses which labels arrive


class Tally(Record):
    rows: Count
    confusion: list[list[Count]]  # [label][prediction]
    learnt: list[Count]  # labels of each class
    last_learnt: Count
    no_change_hits: Count
    majority_hits: Count


class Seen(Record):
    """The first `rows` rows of one input."""

    name: str
    rows: Count = Field(ge=1)
    sha256: Sha256
    landmarks: list[tuple[Count, Count]]  # the place and the CRC-32 of its first few distinct rows


class Mark(Record):
    """How much of an output file had been written."""

    size: Count
    sha256: Sha256


class OpenWindow(Record):
    """The window that has no line before the mark yet."""

    first_row: Count
    scored: Count
    hits: Count
    alarms: tuple[Count, Count]  # warnings and drifts before its first row


class Outputs(Record):
    predictions: Mark | None = None
    windows: Mark | None = None
    open_window: OpenWindow | None = None


class Caller(Record):
    """What a `Forest` remembers of the program that calls it."""

    labels: list[LabelValue] | None = None
    predictions_since_label: Count = 0


class Progress(Record):
    schedule: Schedule
    tally: Tally
    seconds: float = Field(ge=0)
    seen: list[Seen]  # the oldest first
    outputs: Outputs
    caller: Caller


class Manifest(Versioned):
    model_config = ConfigDict(extra="forbid")

    progress: Progress
    waiting_rows: Count
    regions: dict[str, RegionLayout]
