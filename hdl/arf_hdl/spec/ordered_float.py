"""The 16-bit code of a numeric feature: a small float, laid out so that unsigned order is numeric order.

A magnitude has 6 exponent bits and 9 mantissa bits, and spans 2**-32 to 2**32. It is truncated, and
saturates at both ends. The code is ZERO plus or minus the magnitude.
"""

import numpy as np
from numpy.typing import NDArray

BITS = 16
MANTISSA_BITS = 9
EXPONENT_BIAS = 32
ZERO = 1 << (BITS - 1)
MISSING = ZERO + 1

_SMALLEST, _LARGEST = 2, ZERO - 1  # magnitudes 0 and 1 are ZERO and MISSING
_DOUBLE_MANTISSA_BITS, _DOUBLE_EXPONENT_BIAS = 52, 1023


def encode(
    values: NDArray[np.float64], center: float | NDArray[np.float64], scale: float | NDArray[np.float64]
) -> NDArray[np.uint32]:
    """Code (values - center) / scale. NaN is missing."""
    with np.errstate(over="ignore"):
        return arithmetic(values, center, scale)


def arithmetic(
    values: NDArray[np.float64], center: float | NDArray[np.float64], scale: float | NDArray[np.float64]
) -> NDArray[np.uint32]:
    """`encode` in the part of NumPy that numba compiles, for one row at a time."""
    scaled = (values - center) / scale
    magnitude = np.abs(scaled).view(np.int64) >> (_DOUBLE_MANTISSA_BITS - MANTISSA_BITS)
    magnitude -= (_DOUBLE_EXPONENT_BIAS - EXPONENT_BIAS) << MANTISSA_BITS
    codes = ZERO + np.sign(scaled) * np.minimum(np.maximum(magnitude, _SMALLEST), _LARGEST)
    codes[np.isnan(codes)] = MISSING
    return codes.astype(np.uint32)
