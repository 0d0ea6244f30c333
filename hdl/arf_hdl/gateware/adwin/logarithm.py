"""Base-2 logarithms, which turn ADWIN's products and quotients into sums."""

from amaranth import Cat, Const, Value

from ...constants import LOG_BITS, LOG_FRACTIONS
from ...geometry import index_bits
from ..parts.logic import lowest_set, select
from ..parts.pipeline import Pipeline

LOG_LATENCY = 2


def leading_one(value: Value) -> Value:
    padded = Cat(value, Const(0, 2 ** index_bits(len(value)) - len(value)))
    return ~lowest_set(list(padded)[::-1])


def define_log2(p: Pipeline, name: str, value: Value) -> None:
    """Defines `name`, `LOG_LATENCY` stages on, as the logarithm of a positive value."""
    position, value = p.registered(f"{name}_position", leading_one(value)), p.registered(f"{name}_of", value)
    following = Cat(Const(0, LOG_BITS), value[:-1]).bit_select(position, LOG_BITS)
    log = Cat(select(following, LOG_FRACTIONS.tolist()), position)
    p.expect(name, p.registered(name, log), after=LOG_LATENCY)
