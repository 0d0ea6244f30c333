"""The registers of the AXI4-Lite control block, for its gateware, datasheet, C driver and bench."""

from enum import IntEnum, IntFlag

from arf_hdl.identity import specification_hash
from arf_hdl.spec import Spec
from arf_hdl.state.counters import Activity

ADDRESS_BITS = 8
MAGIC = int.from_bytes(b"ARF1")  # the digit is the version of this map


class Register(IntEnum):
    """Byte addresses."""

    MAGIC = 0x00
    SPEC_LOW = 0x04
    SPEC_HIGH = 0x08
    TAG_BITS = 0x0C
    LANES = 0x10
    CONTROL = 0x14
    STATUS = 0x18
    SAMPLES = 0x1C
    RESULTS = 0x20
    STATE_REGION = 0x24
    STATE_MEMBER = 0x28
    STATE_ROW = 0x2C
    STATE_WORD = 0x30
    STATE_DATA = 0x34
    CYCLES = 0x40  # the first of a word for each `Activity`, aligned so that the address's low bits pick it


class Control(IntFlag):
    RESET = 1
    HOLD = 2


class Status(IntFlag):
    READY = 1


# The register that holds each field of a state request's address.
STATE_ADDRESS = {
    "word": Register.STATE_WORD,
    "row": Register.STATE_ROW,
    "member": Register.STATE_MEMBER,
    "region": Register.STATE_REGION,
}
WRITABLE = {Register.CONTROL, Register.STATE_DATA, *STATE_ADDRESS.values()}

MEANINGS = {
    Register.MAGIC: "`ARF1` in ASCII",
    Register.SPEC_LOW: "A hash of the features, the label and the learner: its low half",
    Register.SPEC_HIGH: "Its high half",
    Register.TAG_BITS: "The width of a tag",
    Register.LANES: "The number of lanes",
    Register.CONTROL: "Bit 0, `RESET`: writing 1 resets the core. Bit 1, `HOLD`: no sample is taken.",
    Register.STATUS: "Bit 0, `READY`: the core has cleared its memories since the last reset.",
    Register.SAMPLES: "Samples taken since the last reset, modulo 2^32",
    Register.RESULTS: "Results given, likewise",
    Register.STATE_REGION: "The region of the next `STATE_DATA`",
    Register.STATE_MEMBER: "Its member",
    Register.STATE_ROW: "Its row",
    Register.STATE_WORD: "Its word",
    Register.STATE_DATA: "That word of the state. Each access moves on to the region's next word.",
    Register.CYCLES: f"{len(Activity)} words: the rows of the region `counters`",
}


def identity_registers(spec: Spec) -> dict[Register, int]:
    high, low = divmod(int.from_bytes(specification_hash(spec)), 2**32)
    return {
        Register.MAGIC: MAGIC,
        Register.SPEC_LOW: low,
        Register.SPEC_HIGH: high,
        Register.TAG_BITS: spec.hardware.tag_bits,
        Register.LANES: spec.hardware.lanes,
    }
