"""Combinational building blocks."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import accumulate
from operator import or_
from typing import Any, TypeVar

from amaranth import Cat, Const, Format, Mux, Shape, Value
from amaranth.lib import data

from arf_hdl.state.regions import WORD_BITS

T = TypeVar("T")
_MOST_NAMED = 64


def pairwise(items: Sequence[T], combine: Callable[[T, T], T]) -> list[T]:
    """One level of a balanced tree. An odd item out goes on as it is."""
    pairs = [combine(a, b) for a, b in zip(items[::2], items[1::2], strict=False)]
    return [*pairs, *items[2 * len(pairs) :]]


def either(values: Sequence[Value]) -> Value:
    """The bitwise OR, as a balanced tree."""
    while len(values) > 1:
        values = pairwise(values, or_)
    return values[0] if values else Const(0)


def select(index: Value, values: Iterable[Any]) -> Value:
    """`values[index]` as a tree of two-way multiplexers, which maps smaller than an `Array`."""
    level = [Value.cast(value) for value in values]
    for bit in index:
        level = pairwise(level, partial(_choose, bit))
    return level[0]


def _choose(bit: Value, low: Value, high: Value) -> Value:
    return Mux(bit, high, low)


def staircase(index: Value, table: Sequence[int]) -> Value:
    """`table[index]` as logic, which is small if the table has long runs of one value."""
    if len(set(table)) == 1:
        return Const(table[0])
    half = len(table) // 2
    return Mux(index[-1], staircase(index[:-1], table[half:]), staircase(index[:-1], table[:half]))


def one_hot(index: Value, count: int) -> Value:
    return Cat(index == n for n in range(count))


def lowest_set(bits: Sequence[Value]) -> Value:
    """The position of the first bit that is set."""
    if len(bits) == 1:
        return Const(0, 0)
    width = (len(bits) - 1).bit_length() - 1
    low, high = bits[: 2**width], bits[2**width :]
    in_high = ~Cat(low).any()
    return Cat(Mux(in_high, lowest_set(high), lowest_set(low))[:width], in_high)


def needs_multiplier(factor: int) -> bool:
    """One adder does for a constant with two bits set."""
    return factor.bit_count() > 2


def times(value: Value, factor: int) -> Value:
    shifted = [value.shift_left(bit) for bit in range(factor.bit_length()) if factor >> bit & 1]
    return value * factor if needs_multiplier(factor) else sum(shifted[1:], shifted[0])


def tug(counter: Value, up: Value, down: Value) -> Value:
    """A signed counter's next value, which stops at either end of its range."""
    most = 2 ** (len(counter) - 1) - 1
    rises, falls = up & ~down & (counter != most), down & ~up & (counter != ~most)
    return counter + Cat(rises | falls, falls).as_signed()


class _LongVector(data.FlexibleLayout):
    """Its elements get no names in the Verilog. Those serve only waveforms, and would be most of the text."""

    def format(self, value: Any, format_spec: str) -> Format:
        return Format("{}", Value.cast(value))


def vector(widths: Sequence[int]) -> data.Layout:
    """Like an array, but its elements may differ in width."""
    return _vector(tuple(widths))


@cache  # fitting a forest to a board asks for the same ones hundreds of times
def _vector(widths: tuple[int, ...]) -> data.Layout:
    offsets = accumulate(widths, initial=0)
    kind = _LongVector if len(widths) > _MOST_NAMED else data.FlexibleLayout
    return kind(sum(widths), dict(enumerate(map(data.Field, widths, offsets))))


def elements(view: data.View) -> list[Value]:
    return [view[key] for key, _ in view.shape()]


def codes_of(view: data.View) -> list[Value]:
    """`elements(view.codes)`, for which Amaranth would copy the whole field once for each code."""
    codes, bits = view.shape()["codes"], view.as_value()
    return [bits.bit_select(codes.offset + code.offset, code.width) for _, code in codes.shape]


def words_of(row: Value) -> list[Value]:
    return [row[start : start + WORD_BITS] for start in range(0, len(row), WORD_BITS)]


def add_elements(a: data.View, b: data.View) -> data.View:
    sums = [x + y for x, y in zip(elements(a), elements(b), strict=True)]
    return pack(vector([len(total) for total in sums]), sums)


def pack(layout: data.Layout, values: dict[str, Any] | Sequence[Any]) -> data.View:
    """A struct or a vector from its fields, each cut or extended to fit. Those not given are zero."""
    given: dict[Any, Any] = values if isinstance(values, dict) else dict(enumerate(values))
    if unknown := given.keys() - dict(iter(layout)).keys():
        raise KeyError(f"{layout} has no fields {unknown}")
    fields = []
    for key, field in layout:
        value = given.get(key, 0)
        if isinstance(value, list):
            value = pack(field.shape, value)
        fields.append(_resize(Value.cast(value), Shape.cast(field.shape).width))
    return data.View(layout, Cat(fields))


def replace(view: data.View, **changes: Any) -> data.View:
    return pack(view.shape(), {key: view[key] for key, _ in view.shape()} | changes)


def _resize(value: Value, width: int) -> Value:
    if len(value) >= width:
        return value[:width]
    fill = value[-1] if value.shape().signed else Const(0, 1)
    return Cat(value, fill.replicate(width - len(value)))
