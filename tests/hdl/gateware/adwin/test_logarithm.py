from math import log2
from random import Random

import pytest
from amaranth import Module, Signal

from arf_hdl import constants as c
from arf_hdl.gateware.adwin.logarithm import LOG_LATENCY, define_log2
from arf_hdl.gateware.parts.pipeline import Pipeline
from hdl.gateware.harness import Bench


def test_logarithms_are_within_two_steps():
    m, p = Module(), Pipeline()
    m.value = Signal(17)
    define_log2(p, "log", m.value)
    p.advance(LOG_LATENCY)
    m.log = p.log
    p.add_to(m)
    values = [*range(1, 70), *Random(0).sample(range(70, 2**17), 60), 2**17 - 1]
    results = Bench(m).pipe([{"value": value} for value in values], ["log"], LOG_LATENCY, spacing=1)
    assert [r.log for r in results] == pytest.approx([2**c.LOG_BITS * log2(v) for v in values], abs=2)
