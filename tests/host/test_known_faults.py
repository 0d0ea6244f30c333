"""Faults that users met in similar tools, where no other test shows them."""

import numpy as np

from arf_fpga import Forest, infer_spec
from arf_hdl.constants import CLOCK_BITS


def test_no_counter_wraps_into_a_wrong_prediction():
    x = np.random.default_rng(0).integers(0, 4, (3 * 2**CLOCK_BITS, 1))
    y = x[:, 0] > 1
    predictions = Forest(infer_spec(x, y, trees=3)).test_then_train(x, y)
    assert (predictions == y)[1000:].all()
