"""Base-2 logarithms, which turn ADWIN's products and quotients into sums."""

from amaranth import Cat, Const, Module, Mux, Value

from arf_hdl.constants import LOG_BITS, LOG_FRACTIONS
from arf_hdl.gateware.parts.logic import lowest_set, select
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.sharing import Shared
from arf_hdl.geometry import index_bits

LOG_LATENCY = 3
_COARSE_STEP = 3  # a register follows the shifts by 8 and more


def leading_one(value: Value) -> Value:
    padded = Cat(value, Const(0, 2 ** index_bits(len(value)) - len(value)))
    return ~lowest_set(list(padded)[::-1])


def define_log2(p: Pipeline, name: str, value: Value, shared: Shared | None = None) -> None:
    """Defines `name`, `LOG_LATENCY` stages on, as the logarithm of a positive value."""
    log = shared(value)[: LOG_BITS + index_bits(len(value))] if shared else _log2(p, name, value)
    p.expect(name, log, after=LOG_LATENCY)


def shared_log2(widest: int) -> Shared:
    """A compact core's only logarithm."""

    def unit(m: Module, value: Value) -> Value:
        p = Pipeline(compact=True)
        log = _log2(p, "log", p.settled("value", value))
        p.add_to(m)
        return log

    return Shared(unit, LOG_BITS + index_bits(widest))


def _log2(p: Pipeline, name: str, value: Value) -> Value:
    """Shifts the leading one to the top in halving steps, each keeping only the bits that still matter."""
    steps = index_bits(len(value))
    bits = Cat(Const(0, LOG_BITS), value, Const(0, 2**steps - len(value)))
    position = Const(0, 0)
    for step in reversed(range(steps)):
        upper = bits[-(2**step) :].any()
        bits, position = Mux(upper, bits[2**step :], bits[: -(2**step)]), Cat(upper, position)
        if step in (_COARSE_STEP, 0):
            bits, position = p.registered(f"{name}_bits", bits), p.registered(f"{name}_position", position)
    log = Cat(select(bits[:LOG_BITS], LOG_FRACTIONS.tolist()), position)
    return p.registered(name, log)
