"""The cycles that a sample takes on a typical stream."""

from arf_hdl.gateware.lane import pipeline_length
from arf_hdl.gateware.layouts import Layouts

# Seen in simulation. They vary with the stream, and most with how often it drifts.
_BACKGROUND_SHARE = 0.1  # of members that have a background tree
_TOKENS = 0.025  # for each visit
_TRIALS = 0.02  # for each visit
_CLASSES_IN_A_TRIAL = 4
_LANDING = 12  # clocks from the end of a lane to the start of the sample that waited for it
_COMPACT_STEPS = 4  # of a sample, besides its visits and the wait for their trials
_SHARPNESS = 6  # of the bend where one bound takes over from another


def cycles_per_sample(layouts: Layouts) -> float:
    """A soft maximum of three bounds: the visits, the split engine's work, and a decision's round trip."""
    g, timing = layouts.geometry, layouts.timing
    visits = g.lane_capacity * (1 + _BACKGROUND_SHARE * (g.sides - 1))
    trial = (min(g.classes, _CLASSES_IN_A_TRIAL) + 1) * max(layouts.split_passes, 2)
    if timing.compact:
        waiting = (timing.trial_steps + visits * _TRIALS * (trial + _LANDING)) / (g.delay + 1)
        return (_COMPACT_STEPS + visits + waiting) * timing.step_clocks
    bounds = (
        max(visits, timing.revisit) + visits * _TOKENS,
        visits * _TRIALS * trial,
        (pipeline_length(timing) + _LANDING + visits + trial) / (g.delay + 1),
    )
    return sum(bound**_SHARPNESS for bound in bounds) ** (1 / _SHARPNESS)
