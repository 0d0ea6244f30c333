"""Queues between the parts of the core."""

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import data, stream

from arf_hdl.gateware.parts.memory import ram
from arf_hdl.geometry import index_bits


def queue(
    m: Module, name: str, depth: int, push: Value, item: data.View, compact: bool = False
) -> stream.Interface:
    """A FIFO whose writer never waits: `depth` must cover all that can be outstanding.

    An item can be taken two clocks after it is pushed. Unlike Amaranth's FIFOs it keeps no level, and its
    memory needs no bypass. A `compact` one has no memory, and an item takes `depth` steps to pass it.
    """
    if depth < 1:
        raise ValueError(f"a queue's depth must be at least 1, not {depth}")
    if compact:
        return _chain(m, name, depth, push, item)
    bits = index_bits(max(depth, 2))
    read, write = ram(m, name, len(item.as_value()), 2**bits)
    head, tail = (Signal(bits, name=f"{name}_{end}") for end in ("head", "tail"))
    output = stream.Signature(item.shape()).create(path=(name,))
    # The pointers never lap, since the oldest item has moved on to the read port.
    stored, wanted = head != tail, output.ready | ~output.valid
    m.d.comb += [
        write.en.eq(push),
        write.addr.eq(tail),
        write.data.eq(item),
        read.en.eq(wanted),
        read.addr.eq(head),
        output.payload.eq(read.data),
    ]
    with m.If(push):
        m.d.sync += tail.eq(tail + 1)
    with m.If(wanted):
        m.d.sync += output.valid.eq(stored)
        with m.If(stored):
            m.d.sync += head.eq(head + 1)
    return output


def _chain(m: Module, name: str, depth: int, push: Value, item: data.View) -> stream.Interface:
    """Registers in a row. Each item moves up as soon as there is room, so none needs a multiplexer."""
    output = stream.Signature(item.shape()).create(path=(name,))
    filled = Signal(depth, name=f"{name}_filled")
    for place in range(depth):
        register = Signal.like(item, name=f"{name}{place}", reset_less=True)
        with m.If(output.ready | ~filled[place:].all()):
            m.d.sync += [filled[place].eq(push), register.eq(item)]
        push, item = filled[place], register
    m.d.comb += [output.valid.eq(push), output.payload.eq(item)]
    return output


def outstanding(m: Module, name: str, most: int, begin: Value, end: Value, init: int = 0) -> Signal:
    """How many things have begun and not ended."""
    count = Signal(range(most + 1), name=name, init=init)
    with m.If(begin ^ end):
        m.d.sync += count.eq(count + Cat(1, end).as_signed())
    return count


def quiet_for(m: Module, name: str, clocks: int, active: Value) -> Value:
    """Whether `active` has been low for the last `clocks` clocks."""
    left, quiet = Signal(range(clocks + 1), name=name), Signal(name=f"{name}_over", init=1)
    with m.If(active):
        m.d.sync += [left.eq(clocks), quiet.eq(clocks == 0)]
    with m.Elif(~quiet):
        m.d.sync += [left.eq(left - 1), quiet.eq(left == 1)]
    return quiet
