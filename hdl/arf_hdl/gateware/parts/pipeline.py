"""Pipelines that are written as their arithmetic."""

from collections.abc import Callable, Sequence
from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.hdl import ShapeCastable
from amaranth.lib import data

from arf_hdl.gateware.parts.logic import either, pack, pairwise, select

SETTLING = "settling"  # in a compact core, the domain that runs on between steps


class Pipeline:
    """Named values that travel together, one stage a clock, and never stall.

    `p.x = value` defines `x` in the current stage, and `p.advance()` moves to the next. Reading `p.x`
    later gives the value that belongs to the same item, through as many registers as that takes.

    The registers have no reset: the core holds its reset until they have all been flushed.

    A `compact` pipeline holds one item for a whole step, so wires take the place of its registers.
    `between` is the domain of whatever parts two stages.
    """

    stage: int
    compact: bool
    between: str
    _copies: dict[str, dict[int, Any]]
    _statements: dict[str, list[Any]]

    def __init__(self, compact: bool = False) -> None:
        vars(self).update(stage=0, compact=compact, between="comb" if compact else "sync")
        vars(self).update(_copies={}, _statements={"comb": [], "sync": []})

    def advance(self, stages: int = 1) -> None:
        vars(self)["stage"] += stages

    def advance_to(self, stage: int) -> None:
        assert stage >= self.stage, f"stage {stage} has passed"
        self.advance(stage - self.stage)

    def expect(self, name: str, value: Any, after: int) -> None:
        """Defines a value that arrives some stages on, as a memory's or another pipeline's output does."""
        self._copies[name] = {self.stage + after: self._signal("comb", name, value)}

    def hold(self, name: str, source: Any, after: int, revisit: int) -> None:
        """Defines, some stages on, a value that is the same for all of a sample's visits.

        Registers take it with the first visit, so wide data need not travel with every visit. First visits
        are at least `revisit` clocks apart, and the registers can be that many stages apart.
        """
        for stage in [] if self.compact else [*range(revisit, after, revisit), after]:
            register = Signal.like(source, name=name, reset_less=True)
            first = self._at("op", self.stage + stage - 1).first
            self._statements["sync"].append(register.eq(Mux(first, source, register)))
            source = register
        self._copies[name] = {self.stage + after: source}

    def registered(self, name: str, value: Any) -> Any:
        """`value` as the next stage sees it."""
        return self._signal(self.between, name, value)

    def settled(self, name: str, value: Any) -> Any:
        """`value`, through a register that cuts a compact pipeline's long path at the cost of a clock."""
        return self._signal(SETTLING, name, value) if self.compact else value

    def stepped(self, name: str, value: Any, steps: int = 1) -> Any:
        """`value`, which a compact pipeline delays by whole steps, to wait for registers outside it."""
        for _ in range(steps if self.compact else 0):
            value = self._signal("sync", name, value)
        return value

    def reduce(self, name: str, items: Sequence[Any], combine: Callable[[Any, Any], Any]) -> None:
        """Defines `name` by combining neighbours, in one stage for each level of the tree."""
        while len(items) > 1:
            items = [self.registered(name, item) for item in pairwise(items, combine)]
            self.advance()
        self[name] = items[0]

    def highest(self, name: str, scores: Sequence[Value]) -> None:
        """Defines `name`, as `reduce` does, as the highest `score` and its `label`. The first wins a tie."""
        entry = data.StructLayout({"score": len(scores[0]), "label": range(len(scores))})
        entries = [pack(entry, {"score": score, "label": n}) for n, score in enumerate(scores)]
        self.reduce(name, entries, lambda a, b: entry(Mux(a.score < b.score, b, a)))

    def select(self, name: str, index: Value, values: Sequence[Any]) -> None:
        """Defines `name`, for the next stage, as `values[index]`.

        Many values are picked four at a time into registers, which are reset unless they hold the one. That
        takes a third fewer LUTs than synthesis finds for one wide multiplexer.
        """
        if len(values) <= 8 or self.compact:
            self[name] = select(index, values)
            return
        fours = [select(index[:2], values[start : start + 4]) for start in range(0, len(values), 4)]
        picked = [self.registered(name, Mux(index[2:] != n, 0, four)) for n, four in enumerate(fours)]
        self.expect(name, either(picked), after=1)

    def add_to(self, m: Module) -> None:
        """Adds the registers. Doing so last keeps them out of any `If` in which a value was first read."""
        for domain, statements in self._statements.items():
            m.d[domain] += statements

    def __setitem__(self, name: str, value: Any) -> None:
        self.expect(name, value, after=0)

    def __getitem__(self, name: str) -> Any:
        return self._at(name, self.stage)

    def __setattr__(self, name: str, value: Any) -> None:
        if hasattr(Pipeline, name) or name in vars(self):
            raise AttributeError(f"{name!r} is part of every pipeline; give the value another name")
        self[name] = value

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_copies", ()):
            raise AttributeError(f"this pipeline has no value {name!r}")
        return self[name]

    def _at(self, name: str, stage: int) -> Any:
        copies = self._copies[name]
        assert stage >= min(copies), f"{name} is not known until stage {min(copies)}"
        if stage not in copies:
            copies[stage] = self._signal(self.between, f"{name}_{stage}", self._at(name, stage - 1))
        return copies[stage]

    def _signal(self, domain: str, name: str, value: Any) -> Any:
        shape = getattr(value, "shape", lambda: None)()
        if not isinstance(shape, ShapeCastable):
            shape = Value.cast(value).shape()
        signal = Signal(shape, name=name, reset_less=True)
        self._statements.setdefault(domain, []).append(signal.eq(value))
        return signal
