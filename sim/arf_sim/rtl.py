"""The generated Verilog as a backend."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arf_hdl.export.verilog import lane_module
from arf_hdl.gateware.core import reset_clocks
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.samples import Results, Samples
from arf_hdl.spec import Spec
from arf_hdl.wire import Access, beat_bytes
from arf_sim.core_driver import CoreDriver
from arf_sim.memory import simulated_key, simulated_verilog
from arf_sim.verilated import VerilatedDesign
from arf_sim.verilated.library import MANY_INSTANCES

_PIECE_WORDS = 2**16


class RtlForest(CoreDriver):
    """A forest that runs in Verilator. The first one of each design compiles it, and the rest reuse that.

    `cycles` counts the clocks spent in `process`, with samples offered and results taken without a pause.
    Reading and writing single rows counts too, with the waits before and after.
    `latencies` counts the predictions by the clocks from their sample to their result.
    """

    def __init__(self, spec: Spec) -> None:
        self.cycles, self._after_rows = 0, False
        self.latencies: Counter[int] = Counter()
        layouts = Layouts(spec)
        super().__init__(layouts.state, spec.hardware.lanes)
        self._wire = layouts.wire
        self._design = VerilatedDesign(
            simulated_key(spec),
            lambda: simulated_verilog(spec),
            startup_cycles=reset_clocks(layouts),
            repeated=lane_module() if self._lanes >= MANY_INSTANCES else None,
        )

    def process(self, samples: Samples) -> Results:
        design = self._design
        beats = self._wire.pack_samples(samples, tags=np.zeros(len(samples.modes), np.uint8))
        before = design.cycles
        replies = design.exchange("axis", beats, int(samples.predicts.sum()), beat_bytes(self._wire.result))
        self.cycles += design.waited * self._after_rows + design.cycles - before
        self._after_rows &= not len(beats)
        self.latencies.update((design.replied_at - design.taken_at[samples.predicts]).tolist())
        self._note_work(design.cycles - before)
        return self._wire.unpack_results(replies)[0]

    def _exchange_rows(self, accesses: Sequence[Access]) -> NDArray[np.uint32]:
        before = self._design.cycles
        words = self._transfer(accesses)
        self.cycles += self._design.waited + self._design.cycles - before
        self._after_rows = True
        return words

    def _transfer(self, accesses: Sequence[Access]) -> NDArray[np.uint32]:
        pieces = self._pieces(accesses, _PIECE_WORDS)
        requests = np.concatenate([self._wire.pack_state_requests(*piece) for piece in pieces])
        replies = self._design.exchange("state", requests, len(requests), beat_bytes(self._wire.state_reply))
        return replies.view(np.uint32).ravel()
