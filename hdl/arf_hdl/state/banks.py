"""Where a forest's statistics lie in external memory."""

from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry, index_bits
from arf_hdl.spec import Spec

MOST_BANKS = 4
BEAT_BYTES = 32  # the width of an HBM channel
BEAT_BITS = 8 * BEAT_BYTES
PAGE_BYTES = 4096  # a bank's base is a multiple of this, so no row crosses a page
WINDOW = 256  # rows under way at once, which covers a read and a write of 100 clocks each
FETCH_AHEAD = 32  # rows that a lane's split engine may ask for before it uses the first


class Banks:
    """A *row* is one slot's counters for one class: a byte for each test, and then the total.

    Each is one burst of `beats`. Rows are numbered as in the state, and dealt out evenly among the banks.
    """

    def __init__(self, g: Geometry, count: int | None = None) -> None:
        self.count = g.spec.hardware.statistics_banks if count is None else count
        self.member_rows = g.sides * g.slots * g.classes
        self.rows = g.members * self.member_rows
        self.beats = -(-(g.tests + 1) // BEAT_BYTES)
        self.stride = BEAT_BYTES << index_bits(self.beats)

    @property
    def bank_rows(self) -> int:
        return -(-self.rows // self.count)

    @property
    def bank_bytes(self) -> int:
        return self.bank_rows * self.stride


def require_statistics_on_chip(spec: Spec) -> None:
    if spec.hardware.statistics_banks:
        raise ArfError("of the boards, only an Alveo card has external statistics; set statistics_banks=0")


def bank_port(number: int) -> str:
    return f"m_axi_stats{number}"
