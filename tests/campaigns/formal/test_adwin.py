"""ADWIN's rings, with blocks just long enough to walk them."""

import pytest
from amaranth import Mux, Signal

from arf_hdl import constants as c
from arf_hdl.gateware.adwin.window import Window
from arf_hdl.gateware.layouts import ASSESSED
from arf_hdl.gateware.parts.logic import pack
from arf_hdl.gateware.parts.queue import quiet_for
from campaigns.formal.proof import shrink
from hdl.gateware.harness import BINARY, paced

pytestmark = pytest.mark.campaign


class Watched:
    """A window of `rows`. Ops come no faster than `revisit`, while `wanted`. Each visits, or forgets."""

    def __init__(self, proof, monkeypatch, rows, revisit, wanted):
        block = 2 * rows
        shrink(monkeypatch, BLOCK=block, WINDOW_ROWS=rows, LAST_STEP=2 * rows - 1, MAX_BLOCKS=2 * 2**rows - 1)
        layouts = paced(revisit, features=BINARY, trees=1, background=False)
        forgetting, phase, issuing = proof.free(1), Signal(layouts.stamp), Signal()
        self.visit = visit = issuing & ~forgetting
        proof.m.d.comb += issuing.eq(wanted & quiet_for(proof.m, "resting", revisit - 1, issuing))
        proof.m.d.sync += phase.eq(phase + visit)
        op = pack(layouts.op, {"learn": visit, "voting": visit, "forget": issuing & forgetting})
        self.forgetting, self.phase = forgetting, phase
        self.window = proof.add(Window(layouts), op=op, phase=phase, access=0)
        proof.hint(wanted & ~forgetting)

        self.opening = proof.delayed(visit & (phase == 0), Window.LATENCY - 1)  # a clock before its cut
        self.closing = proof.delayed(visit & (phase == c.LAST_STEP), Window.LATENCY)
        # What the last row pushes out still counts in this block's totals.
        cut = self.window.cut
        self.overflowed = cut.recent_blocks + 2**rows == cut.blocks
        proof.holds(~self.closing | (cut.recent_blocks == cut.blocks) | self.overflowed)


@pytest.mark.parametrize("revisit", [2, 5])
def test_a_walk_of_one_row_meets_every_block_and_error_once(proof, tmp_path, monkeypatch, revisit):
    watched = Watched(proof, monkeypatch, 1, revisit, wanted=proof.free(1))
    cut, active = watched.window.cut, watched.window.step.active
    proof.holds(~watched.closing | (cut.recent_errors == cut.errors) | watched.overflowed)
    proof.holds(~active | (cut.recent_errors <= cut.errors) & (cut.recent_blocks <= cut.blocks))
    proof.reaches(watched.closing & watched.overflowed & cut.recent_errors.any())
    proof.run(tmp_path, depth=9 * revisit + Window.LATENCY)


def test_a_walk_of_two_rows_meets_an_error_in_the_bucket_of_its_age(proof, tmp_path, monkeypatch):
    """One error, at any time, stands for all: buckets are only added up, and no pointer depends on them."""
    watched = Watched(proof, monkeypatch, rows=2, revisit=2, wanted=1)
    # As in a lane, it may forget once a block, and always at the same place.
    proof.assume(~watched.forgetting | (watched.phase == 1) & ~proof.delayed(watched.forgetting, 2))
    window, cut, erred = watched.window, watched.window.cut, Signal()
    proof.assume(~window.erred | ~erred & proof.delayed(watched.visit, ASSESSED))
    proof.m.d.sync += erred.eq(erred | window.erred)

    # In blocks that have begun since. The window counts none of the block under way.
    age, gone = Signal(range(c.MAX_BLOCKS + 2)), c.MAX_BLOCKS + 1
    proof.m.d.sync += age.eq(Mux(proof.past(erred) & watched.opening & (age != gone), age + 1, age))
    for errors, blocks in ((cut.errors, cut.blocks), (cut.recent_errors, cut.recent_blocks)):
        proof.holds(~window.step.active | (errors == (age.any() & (age <= blocks))))

    proof.reaches(watched.closing & watched.overflowed & cut.errors.any() & ~cut.recent_errors.any())
    proof.run(tmp_path, depth=2 * c.BLOCK * (c.MAX_BLOCKS + 1) + Window.LATENCY + 2)
