"""The clocks that a prediction takes."""

from arf_hdl.geometry import Geometry, index_bits
from arf_hdl.timing import READ_LATENCY, Timing

_FIXED_STAGES = 18  # in the broadcast, forest management, the leaf update and vote collection
_JOB_QUEUE = 2


def idle_latency(g: Geometry) -> int:
    """From the clock in which an idle core takes a sample, to the first in which it offers the result.

    It does not hold for a compact core.
    """
    timing = Timing.of(g)
    to_lane = READ_LATENCY * bool(g.summarised) + timing.fan_out_clocks + _JOB_QUEUE * timing.job_queue
    adding_and_comparing = index_bits(g.lanes) + index_bits(g.classes)
    return _FIXED_STAGES + to_lane + g.lane_capacity + timing.inference_clocks + adding_and_comparing
