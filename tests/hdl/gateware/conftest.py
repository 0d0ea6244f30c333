"""Memories that are as undefined as a device's may be. Both simulators would give a collision the old row."""

import sys
from random import Random
from types import SimpleNamespace

import pytest
from amaranth import Mux, Signal

from arf_hdl.gateware.parts.memory import ram


def garbling_ram(m, name, width, depth):
    """Like `ram`, but a read in the clock of a write to the same row gives garbage, never twice the same."""
    read, write = ram(m, name, width, depth)
    collided, garbage = Signal(name=f"{name}_collided"), Signal(width, name=f"{name}_garbage")
    colliding = write.en & (write.addr == read.addr)
    with m.If(read.en):
        m.d.sync += collided.eq(colliding)
        with m.If(colliding):
            m.d.sync += garbage.eq(garbage + (Random(width).getrandbits(width) | 1))
    return SimpleNamespace(en=read.en, addr=read.addr, data=Mux(collided, garbage, read.data)), write


@pytest.fixture
def undefined_collisions(monkeypatch):
    for name, module in list(sys.modules.items()):
        if name.startswith("arf_hdl.") and vars(module).get("ram") is ram:
            monkeypatch.setattr(module, "ram", garbling_ram)
