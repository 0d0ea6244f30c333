"""The core's cycle counters, which say what its lanes spend their clocks on."""

from enum import IntEnum

COUNTER_BITS = 32


class Activity(IntEnum):
    """What a lane does in one clock. Each counter sums one activity over all lanes, and wraps."""

    VISITS = 0  # a sample visits a tree
    TOKENS = 1  # a split or a verdict lands
    SPACING = 2  # a tree's last op is too recent, or external statistics are behind
    PIPELINE = 3  # the sample `delay + 1` back has not reached the end of the lane
    SPLIT_ENGINE = 4  # that sample's trials are not decided
    IMBALANCE = 5  # the lane is `queue` samples ahead of the slowest
    BACK_PRESSURE = 6  # results are not being taken
