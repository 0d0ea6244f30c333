"""Queues between the parts of the core."""

from amaranth import Module, Signal, Value
from amaranth.lib import data, stream
from amaranth.lib.fifo import SyncFIFOBuffered


def queue(m: Module, name: str, depth: int, push: Value, item: data.View) -> stream.Interface:
    """A FIFO whose writer never waits: `depth` must cover all that can be outstanding.

    An item can be taken two clocks after it is pushed.
    """
    # Amaranth counts the output register, which a burst of pushes cannot use in time.
    m.submodules[name] = fifo = SyncFIFOBuffered(width=len(item.as_value()), depth=max(depth, 2) + 1)
    output = stream.Signature(item.shape()).create(path=(name,))
    m.d.comb += [
        fifo.w_en.eq(push),
        fifo.w_data.eq(item),
        output.valid.eq(fifo.r_rdy),
        output.payload.eq(fifo.r_data),
        fifo.r_en.eq(output.ready),
    ]
    return output


def outstanding(m: Module, name: str, most: int, begin: Value, end: Value) -> Signal:
    """How many things have begun and not ended."""
    count = Signal(range(most + 1), name=name)
    with m.If(begin & ~end):
        m.d.sync += count.eq(count + 1)
    with m.Elif(end & ~begin):
        m.d.sync += count.eq(count - 1)
    return count


def quiet_for(m: Module, name: str, clocks: int, active: Value) -> Value:
    """Whether `active` has been low for the last `clocks` clocks."""
    left = Signal(range(clocks + 1), name=name)
    with m.If(active):
        m.d.sync += left.eq(clocks)
    with m.Elif(left.any()):
        m.d.sync += left.eq(left - 1)
    return left == 0
