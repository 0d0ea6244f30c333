"""The `[learner]` and `[hardware]` tables of a specification."""

from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator


class Table(BaseModel):
    """A TOML table: immutable, strictly typed, with no unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


def _power_of_two(value: int) -> int:
    if value & (value - 1):
        raise ValueError(f"must be a power of two, not {value}")
    return value


PowerOfTwo = Annotated[int, AfterValidator(_power_of_two)]


class Learner(Table):
    """What the forest learns. Every field can change predictions."""

    trees: int = Field(10, ge=1, le=1024, description="Voting trees.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seed of every tree's random generator.")
    depth: int = Field(12, ge=1, le=32, description="Most tests between the root and a leaf.")
    level_nodes: PowerOfTwo = Field(64, ge=2, le=4096, description="Most nodes on one level of a tree.")
    leaves: PowerOfTwo = Field(256, ge=2, le=16384, description="Most leaves in a tree.")
    slots: PowerOfTwo = Field(
        32, ge=1, le=1024, description="Leaves of a tree that can gather split statistics at once."
    )
    tests: int = Field(
        32, ge=2, le=64, description="Tests that a leaf compares: two a feature, or one if all are binary."
    )
    poisson_mean: float = Field(6.0, gt=0, le=12, description="Mean weight of a sample in online bagging.")
    grace: PowerOfTwo = Field(
        64,
        ge=16,
        le=256,
        description="Weight at which a leaf is first tried for a split; then at each doubling.",
    )
    split_delta: float = Field(0.075, gt=0, lt=1, description="Confidence of the Hoeffding bound.")
    hard_votes: bool = Field(False, description="One plain vote a tree, in place of weighted probabilities.")
    background: bool = Field(True, description="Grow a replacement tree from each drift warning on.")
    delay: int = Field(
        8, ge=0, le=31, description="Samples between a decision and its effect. More lets more overlap."
    )
    warning_delta: float = Field(0.01, gt=0, lt=1, description="ADWIN's confidence for a warning.")
    drift_delta: float = Field(0.0001, gt=0, lt=1, description="ADWIN's confidence for a drift.")
    reuse: bool = Field(False, description="Keep retired trees on the host, and bring them back.")
    reuse_epsilon: float = Field(
        0.05, ge=0, le=2, description="Kappa by which a candidate must lead the tree that it replaces."
    )
    reuse_delta: float = Field(
        0.05,
        ge=0,
        le=2,
        description="Kappa by which a promoted tree must lead, to join the pool as a new one.",
    )
    reuse_distance: float = Field(
        0.7, ge=0, le=1, description="Share of a state's trees that may be out of a forest in that state."
    )
    reuse_pool: int = Field(40, ge=1, le=100, description="Most trees in the pool, for each voting tree.")
    reuse_clocks: float = Field(
        5.0,
        ge=0.01,
        le=1024,
        description="Clocks a sample that reuse may add: half of a sample's own, or less.",
    )

    @model_validator(mode="after")
    def _reuse_has_warnings(self) -> Self:
        if self.reuse and not self.background:
            raise ValueError("reuse = true needs background = true")
        return self

    @model_validator(mode="after")
    def _drift_is_stricter(self) -> Self:
        if self.drift_delta > self.warning_delta:
            raise ValueError(
                f"drift_delta ({self.drift_delta}) must not exceed warning_delta ({self.warning_delta})"
            )
        return self


class Hardware(Table):
    """How the gateware is laid out. No field changes predictions or state."""

    lanes: int = Field(1, ge=1, le=256, description="Pipelines side by side; each takes one tree a clock.")
    tag_bits: int = Field(8, ge=0, le=64, description="Width of the tag that a result takes from its sample.")
    queue: int = Field(
        32, ge=1, le=1024, description="Most samples that the lanes work on at once; 1 for a compact core."
    )
    split_width: PowerOfTwo = Field(
        4, ge=2, le=64, description="Tests that a lane's split engine scores in one clock."
    )
    statistics_banks: int = Field(
        0,
        ge=0,
        le=4,
        description="Banks of external memory (1, 2 or 4) for the leaves' counters; 0 keeps them on chip.",
    )

    @property
    def is_compact(self) -> bool:
        """A core that holds one sample at a time gives up speed for area."""
        return self.queue == 1

    @model_validator(mode="after")
    def _banks_can_be_served(self) -> Self:
        if self.statistics_banks == 3:
            raise ValueError("statistics_banks must be 0, 1, 2 or 4, not 3")
        if self.statistics_banks and self.is_compact:
            raise ValueError("a compact core (queue = 1) needs statistics_banks = 0")
        return self
