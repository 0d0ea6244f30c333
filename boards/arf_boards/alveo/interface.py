"""The kernel as others see it. Its gateware, its description for Vitis and its driver follow from this."""

from enum import IntEnum, IntFlag
from typing import NamedTuple, Self

from amaranth.lib import data

from arf_hdl.gateware.axi import axi4
from arf_hdl.geometry import Geometry, index_bits
from arf_hdl.state import banks as statistics
from arf_hdl.wire import Widths, Wire, beat_bytes

VERSION = 1
KERNEL = "arf_kernel"

# Ports
CLOCK, RESET, INTERRUPT = "ap_clk", "ap_rst_n", "interrupt"
CONTROL_PORT, MEMORY_PORT = "s_axi_control", "m_axi_gmem"
CONTROL_ADDRESS_BITS, MEMORY_ADDRESS_BITS = 12, axi4.ADDRESS_BITS
REGISTER_BITS = 32
BEAT_BYTES = 64
BEAT_BITS = 8 * BEAT_BYTES


class Register(NamedTuple):
    name: str
    offset: int
    description: str
    port: str | None = None  # the master that a pointer belongs to

    @property
    def bits(self) -> int:
        return MEMORY_ADDRESS_BITS if self.port else REGISTER_BITS


# Vitis prescribes these names and offsets for `ap_ctrl_hs`.
CONTROL = Register("CTRL", 0x00, "Start, done, idle, ready and auto-restart")
GLOBAL_ENABLE = Register("GIER", 0x04, "Lets the kernel interrupt")
INTERRUPT_ENABLE = Register("IP_IER", 0x08, "Interrupts on done and on ready")
INTERRUPT_STATUS = Register("IP_ISR", 0x0C, "Pending interrupts, which a written 1 toggles")
ARGUMENTS = (
    Register("operation", 0x10, "What the call does"),
    Register("count", 0x18, "Items to read"),
    Register("ticket", 0x20, "Names the call in its report"),
    Register("items", 0x28, "Samples, or state requests", MEMORY_PORT),
    Register("replies", 0x30, "Room for a reply to each item", MEMORY_PORT),
    Register("report", 0x38, "Room for one beat", MEMORY_PORT),
)
PRESCRIBED = (CONTROL, GLOBAL_ENABLE, INTERRUPT_ENABLE, INTERRUPT_STATUS)


def bank_arguments(banks: int) -> tuple[Register, ...]:
    """A kernel with external statistics has these after the others."""
    return tuple(
        Register(f"statistics{n}", 0x40 + 8 * n, "Room for a bank of counters", statistics.bank_port(n))
        for n in range(banks)
    )


def arguments(banks: int) -> tuple[Register, ...]:
    return ARGUMENTS + bank_arguments(banks)


def argument_layout(banks: int) -> data.StructLayout:
    return data.StructLayout({argument.name: argument.bits for argument in arguments(banks)})


def masters(banks: int) -> dict[str, int]:
    """Each one's name, and the bits of its beats."""
    return {MEMORY_PORT: BEAT_BITS} | {statistics.bank_port(n): statistics.BEAT_BITS for n in range(banks)}


class ControlBit(IntEnum):
    START = 0
    DONE = 1
    IDLE = 2
    READY = 3
    AUTO_RESTART = 7


class Operation(IntEnum):
    IDENTIFY = 0  # only reports
    RESET = 1  # makes the forest a fresh one
    SAMPLES = 2  # a result for each sample with `predict`
    STATE = 3  # a word for each state request


class Fault(IntFlag):
    READ = 1  # the memory answered a read with an error
    WRITE = 2
    OPERATION = 4  # there is no such operation
    STATISTICS = 8  # a bank of counters has answered with an error, since the forest was fresh


class Report(NamedTuple):
    """What every call writes last, since pyxrt cannot read registers."""

    version: int
    ticket: int
    previous: int  # the ticket of the call before; 0 after the kernel's own reset
    faults: int
    replies: int
    lanes: int
    gateware: int  # these two hashes are an `Identity`'s
    specification: int
    cycles: int  # from the start until the last reply was stored
    banks: int  # of external statistics

    @classmethod
    def unpack(cls, beat: bytes) -> Self:
        fields = REPORT_LAYOUT.from_bits(int.from_bytes(beat[: REPORT_LAYOUT.size // 8], "little"))
        return cls(*(fields[name] for name in cls._fields))


REPORT_LAYOUT = data.StructLayout(dict.fromkeys(Report._fields, 32) | {"specification": 64, "cycles": 64})


def slot_bytes(widths: Widths) -> int:
    """An item's room in a buffer: a whole fraction of a beat, or whole beats."""
    size = beat_bytes(widths)
    return 2 ** index_bits(size) if size <= BEAT_BYTES else -(-size // BEAT_BYTES) * BEAT_BYTES


class Items(Wire):
    """The bits of what the buffers hold. Replies come in order, so they need no tag."""

    def __init__(self, geometry: Geometry) -> None:
        super().__init__(geometry)
        self.sample |= {"tag": 0}
        self.result |= {"tag": 0}
        self.formats = {  # of an item and of its reply
            Operation.SAMPLES: (self.sample, self.result),
            Operation.STATE: (self.state_request, self.state_reply),
        }
