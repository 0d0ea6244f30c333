"""The bits of the core's four streams, and NumPy packing for them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_hdl.bitfields import pack_fields, unpack_fields
from arf_hdl.constants import FULL_VOTE
from arf_hdl.geometry import Geometry, index_bits
from arf_hdl.samples import Mode, Results, Samples
from arf_hdl.state.layout import RowNumbers, StateLayout
from arf_hdl.state.regions import WORD_BITS

Widths = dict[str, int | list[int]]  # fields from bit 0 up; a list is a vector
Beats = NDArray[np.uint8]  # [beat, byte], little-endian


class Access(NamedTuple):
    """Reads some rows of a region, or all of them, or else writes `words` to them."""

    region: str
    words: NDArray[np.uint32] | None = None
    rows: RowNumbers | None = None


def flat(widths: Widths) -> list[int]:
    return [bits for field in widths.values() for bits in (field if isinstance(field, list) else [field])]


def beat_bytes(widths: Widths) -> int:
    """AXI4-Stream data is whole bytes."""
    return -(-sum(flat(widths)) // 8)


class Wire:
    """The payloads of one core."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.state = StateLayout(geometry)
        label, tag = index_bits(geometry.classes), geometry.spec.hardware.tag_bits
        score = (FULL_VOTE * geometry.members).bit_length()
        self.sample: Widths = {
            "predict": 1,
            "learn": 1,
            "recency": 1,
            "label": label,
            "tag": tag,
            "codes": geometry.input_bits,
        }
        self.result: Widths = {"label": label, "tag": tag, "scores": [score] * geometry.classes}
        self.state_request: Widths = {"data": WORD_BITS, **self.state.address_widths, "write": 1}
        self.state_reply: Widths = {"data": WORD_BITS}

    def pack_samples(self, samples: Samples, tags: NDArray[np.integer]) -> Beats:
        samples.check(len(self.geometry.input_bits))
        predict, learn, recency = (samples.modes & mode.value != 0 for mode in Mode)
        # Cut down to the field's width, a label that names no class might name one.
        learn &= samples.labels < self.geometry.classes
        columns = [predict, learn, recency, samples.labels, tags, *samples.codes.T]
        return pack_fields(columns, flat(self.sample), beat_bytes(self.sample))

    def unpack_results(self, beats: Beats) -> tuple[Results, NDArray[np.uint64]]:
        """The results and their tags."""
        fields = unpack_fields(beats, flat(self.result))
        return Results(fields[:, 0].astype(np.uint8), fields[:, 2:].astype(np.uint32)), fields[:, 1]

    def pack_state_requests(
        self, region: str, words: NDArray[np.uint32] | None = None, rows: RowNumbers | None = None
    ) -> Beats:
        """The requests of an `Access`."""
        addresses = self.state.addresses(region, rows)
        write = np.full(len(addresses), words is not None)
        columns = [np.zeros(len(addresses), np.uint32) if words is None else words, *addresses.T, write]
        return pack_fields(columns, flat(self.state_request), beat_bytes(self.state_request))
