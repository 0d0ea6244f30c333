"""The generated Verilog as a backend."""

import numpy as np
from numpy.typing import NDArray

from arf_hdl.gateware.core import reset_clocks
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.samples import Results, Samples
from arf_hdl.spec import Spec
from arf_hdl.verilog import core_verilog, design_key
from arf_hdl.wire import beat_bytes

from .verilated import VerilatedDesign


class RtlForest:
    """A forest that runs in Verilator. The first one of each design compiles it, and the rest reuse that.

    `cycles` counts the clocks spent in `process`, with samples offered and results taken without a pause.
    """

    def __init__(self, spec: Spec) -> None:
        self.cycles = 0
        layouts = Layouts(spec)
        self._wire = layouts.wire
        self._design = VerilatedDesign(
            design_key(spec),
            lambda: core_verilog(spec),
            startup_cycles=reset_clocks(layouts),
            repeated="arf_lane" if spec.hardware.lanes > 3 else None,
        )

    def process(self, samples: Samples) -> Results:
        beats = self._wire.pack_samples(samples, tags=np.zeros(len(samples.modes), np.uint8))
        before = self._design.cycles
        replies = self._design.exchange(
            "axis", beats, int(samples.predicts.sum()), beat_bytes(self._wire.result)
        )
        self.cycles += self._design.cycles - before
        return self._wire.unpack_results(replies)[0]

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
