"""Every fuzzer runs briefly in `make test`, and for long in `make verify`."""

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

EFFORTS = pytest.mark.parametrize("effort", [1, pytest.param(50, marks=pytest.mark.campaign)])
ODD_NUMBERS = [-1, 0, 1, 2, 3, 255, 256, 257, 65536, 2**31, 2**32, 2**63, 10**30, 0.5, 1e-320, 1e308]


def examples(count):
    return settings(
        max_examples=count,
        phases=[Phase.generate],
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def edited(draw, original):
    """The bytes, with a few runs replaced, left out or put in."""
    result = bytearray(original)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.randoms(use_true_random=False, note_method_calls=False)).randrange(len(result) + 1)
        result[start : start + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(result)


def assert_short(error):
    assert 0 < len(str(error)) < 600 and str(error).count("\n") <= 1, error
