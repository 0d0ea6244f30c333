"""The generated Verilog as a backend."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from arf_hdl.counters import COUNTER_BITS, Activity
from arf_hdl.gateware.core import reset_clocks
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.samples import Results, Samples
from arf_hdl.spec import Spec
from arf_hdl.verilog import core_verilog, design_key, lane_module
from arf_hdl.wire import beat_bytes

from .verilated import VerilatedDesign

_MANY_LANES = 4  # from here on, compiling the lane on its own is quicker


class RtlForest:
    """A forest that runs in Verilator. The first one of each design compiles it, and the rest reuse that.

    `cycles` counts the clocks spent in `process`, with samples offered and results taken without a pause.
    `latencies` counts the predictions by the clocks from their sample to their result.
    """

    def __init__(self, spec: Spec) -> None:
        self.cycles = 0
        self.latencies: Counter[int] = Counter()
        layouts = Layouts(spec)
        self._wire, self._lanes = layouts.wire, spec.hardware.lanes
        self._design = VerilatedDesign(
            design_key(spec),
            lambda: core_verilog(spec),
            startup_cycles=reset_clocks(layouts),
            repeated=lane_module() if self._lanes >= _MANY_LANES else None,
        )
        self._activity, self._counted_at = np.zeros(len(Activity), np.int64), 0

    def process(self, samples: Samples) -> Results:
        design = self._design
        beats = self._wire.pack_samples(samples, tags=np.zeros(len(samples.modes), np.uint8))
        before = design.cycles
        replies = design.exchange("axis", beats, int(samples.predicts.sum()), beat_bytes(self._wire.result))
        self.cycles += design.cycles - before
        self.latencies.update((design.replied_at - design.taken_at[samples.predicts]).tolist())
        if (self.cycles - self._counted_at) * self._lanes > 2 ** (COUNTER_BITS - 2):
            self.activity()  # before a counter can wrap twice
        return self._wire.unpack_results(replies)[0]

    def activity(self) -> dict[Activity, float]:
        """What `cycles` went on, as the mean over the lanes. In the rest, no sample was offered to them."""
        self._activity += (self._access("counters") - self._activity) % 2**COUNTER_BITS
        self._counted_at = self.cycles
        return dict(zip(Activity, (self._activity / self._lanes).tolist(), strict=True))

    def drift_counts(self) -> tuple[int, int]:
        """Warnings and drifts so far, over all members."""
        alarms = self._wire.state.decode("alarms", self._access("alarms"))
        return int(alarms["warnings"].sum()), int(alarms["drifts"].sum())

    def read_state(self) -> NDArray[np.uint32]:
        return np.concatenate([self._access(region) for region in self._wire.state.regions])

    def write_state(self, image: NDArray[np.uint32]) -> None:
        self._wire.state.check(image)
        for region, words in self._wire.state.split(image).items():
            self._access(region, words)

    def _access(self, region: str, words: NDArray[np.uint32] | None = None) -> NDArray[np.uint32]:
        requests = self._wire.pack_state_requests(region, words)
        replies = self._design.exchange("state", requests, len(requests), beat_bytes(self._wire.state_reply))
        return replies.view(np.uint32).ravel()
