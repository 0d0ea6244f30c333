"""One piece of logic for several users, in a compact core."""

from collections.abc import Callable
from typing import Any

from amaranth import Elaboratable, Module, Signal, Value

from arf_hdl.gateware.parts.logic import select
from arf_hdl.gateware.parts.pipeline import SETTLING


class Shared(Elaboratable):
    """Applies `unit` to each argument in turn, so every result follows its argument within a step.

    `unit` adds logic to a module, and returns a result of `width` bits that comes one clock after the
    argument. A round takes a clock for each user. Add this to a module after its users.
    """

    def __init__(self, unit: Callable[[Module, Value], Value], width: int) -> None:
        self._unit, self._width = unit, width
        self._arguments: list[Value] = []
        self._results: list[Signal] = []

    def __call__(self, argument: Value) -> Signal:
        self._arguments.append(argument)
        self._results.append(Signal(self._width, name=f"result{len(self._results)}"))
        return self._results[-1]

    def elaborate(self, platform: Any) -> Module:
        m, users = Module(), len(self._arguments)
        turn = Signal(range(users))
        m.d[SETTLING] += turn.eq(turn + 1)
        with m.If(turn == users - 1):
            m.d[SETTLING] += turn.eq(0)
        answer = self._unit(m, select(turn, self._arguments))
        for number, result in enumerate(self._results):
            with m.If(turn == (number + 1) % users):
                m.d[SETTLING] += result.eq(answer)
        return m
