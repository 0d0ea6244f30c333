"""ADWIN's rings, with one row, and blocks just long enough to walk it. Two rows take the solver too long."""

import pytest
from amaranth import Signal

from arf_hdl import constants
from arf_hdl.gateware.adwin.window import Window
from arf_hdl.gateware.parts.logic import pack
from arf_hdl.gateware.parts.queue import quiet_for
from hdl.gateware.harness import BINARY, paced

pytestmark = pytest.mark.campaign


@pytest.mark.parametrize("revisit", [2, 5])
def test_a_walk_from_the_head_meets_every_block_once(proof, tmp_path, monkeypatch, revisit):
    for name, value in {"BLOCK": 2, "WINDOW_ROWS": 1, "LAST_STEP": 1, "MAX_BLOCKS": 3}.items():
        monkeypatch.setattr(constants, name, value)
    layouts = paced(revisit, features=BINARY, trees=1, background=False)
    wanted, forgetting, phase = proof.free(1), proof.free(1), Signal(layouts.stamp)
    issuing = Signal()
    visit = issuing & ~forgetting
    proof.m.d.comb += issuing.eq(wanted & quiet_for(proof.m, "resting", revisit - 1, issuing))
    proof.m.d.sync += phase.eq(phase + visit)
    op = pack(layouts.op, {"learn": visit, "voting": visit, "forget": issuing & forgetting})
    window = proof.add(Window(layouts), op=op, phase=phase, access=0)

    closing, cut = visit & (phase == constants.LAST_STEP), window.cut
    for _ in range(Window.LATENCY):
        closing = proof.past(closing)
    # What the last row pushes out still counts in this block's totals.
    whole, overflowed = cut.recent_blocks == cut.blocks, cut.recent_blocks + 2 == cut.blocks
    proof.holds(~closing | whole | overflowed)
    proof.holds(~closing | (cut.recent_errors == cut.errors) | overflowed)
    proof.holds(~window.step.active | (cut.recent_errors <= cut.errors) & (cut.recent_blocks <= cut.blocks))

    proof.hint(wanted & ~forgetting)
    proof.reaches(closing & overflowed & cut.recent_errors.any())
    proof.run(tmp_path, depth=9 * revisit + Window.LATENCY)
