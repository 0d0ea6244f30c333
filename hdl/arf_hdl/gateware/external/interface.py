"""What a core with external statistics shows to the memory."""

from typing import Any

from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.axi.axi4 import ADDRESS_BITS, Pins, bus_pins, pin_ports, read_channels, write_channels
from arf_hdl.state.banks import BEAT_BYTES, bank_port

BUS = wiring.Signature(read_channels(BEAT_BYTES) | write_channels(BEAT_BYTES))
BANK = wiring.Signature({"axi": Out(BUS), "base": In(ADDRESS_BITS)})


def banks_signature(count: int) -> wiring.Signature:
    """Named and not an array, which Amaranth 0.5 cannot flip."""
    return wiring.Signature({f"bank{number}": Out(BANK) for number in range(count)})


def memory_signature(banks: int) -> wiring.Signature:
    """Each `base` must hold still while the forest lasts. `error` stays high from a bus error to the reset.

    While `idle` is high no transaction is open and none is coming, so the core can be reset on its own.
    """
    return wiring.Signature({"banks": Out(banks_signature(banks)), "error": Out(1), "idle": Out(1)})


def each_bank(banks: Any) -> list[Any]:
    return [getattr(banks, name) for name in banks.signature.members]


def master_pins(banks: Any) -> Pins:
    pins: Pins = {}
    for number, bank in enumerate(each_bank(banks)):
        pins |= bus_pins(f"{bank_port(number)}_", bank.axi)
    return pins


def memory_pins(memory: Any) -> Pins:
    """All of it, as the exported Verilog names it."""
    pins = master_pins(memory.banks)
    for number, bank in enumerate(each_bank(memory.banks)):
        pins[f"stats_base{number}"] = bank.signature.members["base"], bank.base
    for name in ("error", "idle"):
        pins[f"stats_{name}"] = memory.signature.members[name], getattr(memory, name)
    return pins


def memory_ports(banks: int) -> dict[str, wiring.Member]:
    return pin_ports(memory_pins(memory_signature(banks).create())) if banks else {}
