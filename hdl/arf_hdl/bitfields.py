"""Rows of unsigned fields to and from little-endian bytes, first field in the lowest bits."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

_LIMB = 64


def _places(widths: Sequence[int]) -> Iterator[tuple[int, int, int, np.uint64]]:
    """Each field's column, first limb, shift within it, and mask."""
    offset = 0
    for column, width in enumerate(widths):
        yield column, offset // _LIMB, offset % _LIMB, np.uint64(2**width - 1)
        offset += width


def _limbs(rows: int, size: int) -> NDArray[np.uint64]:
    # A spare limb lets every field spill into the next one.
    return np.zeros((rows, size // 8 + 2), "<u8")


def pack_fields(
    columns: Sequence[NDArray[np.integer]], widths: Sequence[int], size: int
) -> NDArray[np.uint8]:
    """`size` bytes for each row. A field keeps the low bits of its value, at most 64."""
    limbs = _limbs(len(columns[0]), size)
    for column, limb, shift, mask in _places(widths):
        values = columns[column].astype(np.uint64) & mask
        limbs[:, limb] |= values << shift
        if shift + widths[column] > _LIMB:
            limbs[:, limb + 1] |= values >> _LIMB - shift
    return np.ascontiguousarray(limbs.view(np.uint8)[:, :size])


def unpack_fields(data: NDArray[np.uint8], widths: Sequence[int]) -> NDArray[np.uint64]:
    """The fields of each row of bytes, as `[row, field]`."""
    limbs = _limbs(*data.shape)
    limbs.view(np.uint8)[:, : data.shape[1]] = data
    fields = np.empty((len(widths), len(data)), np.uint64)
    for column, limb, shift, mask in _places(widths):
        fields[column] = (limbs[:, limb] >> shift | limbs[:, limb + 1] << _LIMB - shift) & mask
    return fields.T
