"""The clocks that shape a lane's pipeline. None of them changes a result."""

from dataclasses import dataclass
from itertools import count

from arf_hdl.geometry import Geometry

READ_LATENCY = 2  # a register follows each memory, whose output is too slow for logic
FASTEST_REVISIT = 2
PLAIN_REVISIT = READ_LATENCY + 2  # a row is read, worked on for two clocks and written, with no forwarding
SLOWEST_REVISIT = PLAIN_REVISIT + 1  # leaves time for a register in front of the write port
LANE_GROUP = 6  # lanes that share a register on the way to or from the rest of the core
LANE_IDLE_LATENCY = 6  # from a job until its lane no longer shows as idle
_DECIDING = 40  # roughly, from the inference engine through the split engine to forest management
_SETTLING = 8  # clocks of a step, besides the levels of the trees or the turns at a shared unit
_LOGARITHMS = 7  # that a cut test takes


@dataclass(frozen=True)
class Timing:
    """A member enters the pipeline at most once in `revisit` clocks. A tree level takes `level_clocks`.

    Shorter times cost logic and clock rate, so a lane has them only if they can make it faster: when it has
    few members, and `delay` covers the round trip of a decision.

    A `compact` core, which is one with `queue = 1`, gives up speed for area. It moves in *steps* of
    `step_clocks`, and each pipeline settles within one step, with no registers between its stages.
    """

    revisit: int
    level_clocks: int
    inference_clocks: int
    fan_out_clocks: int  # from the core to its lanes
    fan_in_clocks: int  # and back
    job_queue: bool  # lets a lane run ahead of the others, or start samples in quick succession
    compact: bool
    step_clocks: int
    trial_steps: int  # in a compact core, from a visit until its trial shows as undecided

    @classmethod
    def of(cls, g: Geometry) -> "Timing":
        shortest_round_trip = READ_LATENCY * (g.depth + 1) + _DECIDING
        sample_clocks = max(g.lane_capacity, shortest_round_trip // (g.delay + 1))
        revisit = min(max(sample_clocks, FASTEST_REVISIT), SLOWEST_REVISIT)
        level_clocks = 2 if revisit < PLAIN_REVISIT else 3
        compact = g.spec.hardware.is_compact
        if compact:
            revisit = FASTEST_REVISIT
        turns = max(_LOGARITHMS, 2 * min(g.spec.hardware.split_width, 2 * g.tests) + 1)
        return cls(
            revisit=revisit,
            level_clocks=level_clocks,
            inference_clocks=level_clocks * (g.depth + 1) - 1,  # the deepest level compares nothing
            fan_out_clocks=0 if g.lanes == 1 else 2,
            fan_in_clocks=1 + next(n for n in count() if g.lanes <= LANE_GROUP**n),
            job_queue=not compact and (g.lanes > 1 or revisit < SLOWEST_REVISIT),
            compact=compact,
            step_clocks=_SETTLING + max(g.depth + 1, turns) if compact else 1,
            trial_steps=g.lane_trees + 1,
        )
