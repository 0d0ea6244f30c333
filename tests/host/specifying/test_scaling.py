import sys

import numpy as np
import pytest

from arf_fpga import infer_spec
from arf_hdl.spec import ordered_float

NOISE = np.random.default_rng(0).normal(size=4000)


def feature_of(x):
    return infer_spec({"x": x}, np.arange(len(x)) % 2).features[0]


def levels(feature, x):
    return len(set(ordered_float.encode(x, feature.center, feature.scale)))


@pytest.mark.parametrize(
    ("sentinel", "rows"),
    [(9.96921e36, 1), (1e10, 1), (-9999, 150), (0, 150), (0, 1000), (0, 3600), (sys.float_info.max, 200)],
)
def test_a_sentinel_leaves_the_other_values_apart(sentinel, rows):
    readings = 1013 + NOISE[rows:] / 10
    feature = feature_of(np.concatenate([np.full(rows, sentinel), readings]))
    assert levels(feature, readings) > len(readings) / 2


def test_a_sentinel_leaves_a_few_values_apart():
    x = np.array([-9999.0] * 150 + [1, 2, 3] * 100)
    assert levels(feature_of(x), x) == 4


@pytest.mark.parametrize(
    "x",
    [NOISE, np.arange(4000.0), np.exp(3 * NOISE), np.r_[np.zeros(1000), NOISE + 3], np.r_[9e36, NOISE]],
    ids=["steady", "rising", "skewed", "starts constant", "one outlier"],
)
def test_a_center_that_serves_is_the_median_of_the_first_rows(x):
    assert feature_of(x).center == np.median(x[:256])


def test_rare_distant_values_do_not_take_the_center():
    assert feature_of(np.r_[[1.0, 2, 3] * 1300, 1e9 + NOISE[:100]]).center == 2


def test_the_size_of_the_blocks_plays_no_part(request):
    x = np.r_[np.zeros(300), 1013 + NOISE / 10]
    whole = feature_of(x)
    request.getfixturevalue("small_blocks")
    assert feature_of(x) == whole


def test_the_largest_numbers_are_coded():
    x = np.array([1e308, -1e308, 1.7e308, 1.7e308])
    assert levels(feature_of(x), x) == 3
