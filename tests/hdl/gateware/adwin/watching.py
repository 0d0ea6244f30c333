"""Gives a window, or a whole detector, the errors of one member."""

from arf_hdl import constants as c
from arf_hdl.gateware.adwin.window import Window
from arf_hdl.gateware.layouts import ASSESSED

MEMBER = 1


def watch(bench, errors, *, first_phase=0, **op):
    """Visits the member once for each of `errors`."""
    op = {"tree": MEMBER * bench.dut.geometry.sides, "learn": 1, "voting": 1} | op
    items = [{"op": op, "phase": phase, "erred": erred} for phase, erred in enumerate(errors, first_phase)]
    outputs = ["cut", "step"] if isinstance(bench.dut, Window) else ["verdict"]
    return bench.pipe(items, outputs, bench.dut.LATENCY, late={"erred": ASSESSED})


def block(errors):
    return [0] * (c.BLOCK - errors) + [1] * errors
