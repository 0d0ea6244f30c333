"""The cycles that a sample takes on a typical stream."""

from arf_hdl.gateware.lane import pipeline_length
from arf_hdl.gateware.layouts import Layouts

# Seen in simulation. They vary with the stream, and most with how often it drifts.
_BACKGROUND_SHARE = 0.1  # of members that have a background tree
_TOKENS = 0.025  # for each visit
_TRIALS = 0.02  # for each visit
_COUNTS = 0.35  # for each visit
_EXCHANGES, _EXCHANGES_A_MEMBER = 1.2, 0.13  # clocks a sample that reuse takes, if its budget allows
_CLASSES_IN_A_TRIAL = 4
_LANDING = 12  # clocks from the end of a lane to the start of the sample that waited for it
_COMPACT_STEPS = 4  # of a sample, besides its visits and the wait for their trials
_SHARPNESS = 6  # of the bend where one bound takes over from another


def cycles_per_sample(layouts: Layouts) -> float:
    """A soft maximum of the bounds, and the pool's exchanges."""
    learner = layouts.geometry.spec.learner
    wanted = _EXCHANGES + _EXCHANGES_A_MEMBER * learner.trees
    exchanges = min(wanted, learner.reuse_clocks) if learner.reuse else 0
    return sum(bound**_SHARPNESS for bound in bounds(layouts).values()) ** (1 / _SHARPNESS) + exchanges


def bounds(layouts: Layouts) -> dict[str, float]:
    """The cycles that each thing alone would make a sample take."""
    g, timing = layouts.geometry, layouts.timing
    visits = g.lane_capacity * (1 + _BACKGROUND_SHARE * (g.sides > 1))
    trial = (min(g.classes, _CLASSES_IN_A_TRIAL) + 1) * max(layouts.split_passes, 2)
    if timing.compact:
        waiting = (timing.trial_steps + visits * _TRIALS * (trial + _LANDING)) / (g.delay + 1)
        return {"the steps of a compact core": (_COMPACT_STEPS + visits + waiting) * timing.step_clocks}
    round_trip = pipeline_length(timing) + _LANDING + visits + trial
    pace = "the visits to a lane's trees" if visits > timing.revisit else "the time between visits to a tree"
    banks = layouts.banks
    store = g.members * _COUNTS * max(banks.beats / banks.count, 1) if banks.count else 0
    return {
        "the store of external statistics": store,
        pace: max(visits, timing.revisit) + visits * _TOKENS,
        "the split engine": visits * _TRIALS * trial,
        "the round trip of a decision, over `delay`": round_trip / (g.delay + 1),
    }
