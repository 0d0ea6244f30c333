import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arf_hdl.spec.ordered_float import encode


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (0.0, 0x8000),
        (-0.0, 0x8000),
        (np.nan, 0x8001),
        (1e-300, 0x8002),
        (-1e-300, 0x7FFE),
        (1.0, 0xC000),
        (1.5, 0xC100),
        (2.0, 0xC200),
        (-1.0, 0x4000),
        (2.0**32, 0xFFFF),
        (np.inf, 0xFFFF),
        (-np.inf, 0x0001),
    ],
)
def test_known_codes(value, code):
    assert encode(np.array([value]), 0.0, 1.0).tolist() == [code]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.floats(allow_nan=False), min_size=2), st.floats(-1e12, 1e12), st.floats(1e-12, 1e12))
def test_order_is_kept(values, center, scale):
    codes = encode(np.sort(values), center, scale).tolist()
    assert codes == sorted(codes)
    assert 0x8001 not in codes


def test_a_part_in_500_is_resolved_across_the_range():
    values = 2.0**-31 * 1.002 ** np.arange(21_800)
    assert len(set(encode(values, 0.0, 1.0))) == len(values)
