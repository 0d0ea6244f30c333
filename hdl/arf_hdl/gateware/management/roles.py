"""Which of a member's sides holds which of its trees."""

from amaranth import Cat, Mux, Value
from amaranth.lib import data

from arf_hdl.gateware.parts.logic import select


def following(roles: data.View, candidate: Value | int = 0) -> Value:
    """Of three sides, that of the background tree, or of the `candidate`."""
    return select(Cat(roles.side, roles.turned ^ candidate), [1, 2, 0, 0, 2, 0, 1, 1])


def side_of(roles: data.View, background: Value) -> Value:
    """The side of the voting tree, or of the `background` tree."""
    if len(roles.side) < 2:
        return roles.side ^ background
    return Mux(background, following(roles), roles.side)
