"""What the kernel and the driver leave of the bare core's speed."""

import numpy as np
import pytest

from arf_fpga import infer_spec
from arf_fpga.backends.xrt.forest import BUFFER_BYTES, XrtForest
from arf_fpga.coding.encoding import Encoder
from arf_fpga.data.opening import open_source
from arf_fpga.evaluation.scheduling import Scheduler
from arf_hdl.samples import Samples
from arf_sim.rtl import RtlForest
from tiny_forest import SPEC
from tiny_irises import assert_same, iris_stream


def share_of_the_cores_throughput(machine, spec, samples):
    """The card's clocks include those of its registers, and of the host's polling and transfers."""
    core = RtlForest(spec)
    with XrtForest(spec, xclbin="arf.xclbin", timeout=10_000) as forest:
        before = machine.card.cycles
        assert_same(forest.process(samples), core.process(samples))
        card_cycles = machine.card.cycles - before
        print(f"core {core.cycles}, kernel {forest.cycles}, card {card_cycles} clocks")
        assert core.cycles < forest.cycles < card_cycles
    return core.cycles / card_cycles


def test_a_memory_latency_of_100_clocks_costs_less_than_a_tenth(machine):
    assert share_of_the_cores_throughput(machine, SPEC, iris_stream(12_000)) >= 0.9


@pytest.mark.slow
def test_nor_more_with_the_large_preset(install_card):
    spec = infer_spec("agrawal-abrupt-2", preset="large")
    with open_source("agrawal-abrupt-2", seed=spec.learner.seed) as source:
        blocks = [Scheduler().schedule(rows) for rows in Encoder(spec).read(source, 20_000)]
    samples = Samples(*map(np.concatenate, zip(*blocks, strict=True)))
    assert share_of_the_cores_throughput(install_card(spec, BUFFER_BYTES), spec, samples) >= 0.9
