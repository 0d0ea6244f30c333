"""The base class of the core's components."""

from typing import Any, TypeVar

from amaranth import Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..layouts import Layouts
from .logic import either
from .pipeline import Pipeline

Child = TypeVar("Child")


class Block(wiring.Component):
    """A component whose `build` is given a module and a pipeline."""

    def __init__(self, layouts: Layouts, **ports: wiring.Member) -> None:
        self.layouts = layouts
        self.geometry = layouts.geometry
        super().__init__(ports)

    def build(self, m: Module, p: Pipeline) -> None:
        raise NotImplementedError

    def elaborate(self, platform: Any) -> Module:
        m, p = Module(), Pipeline()
        self.build(m, p)
        p.add_to(m)
        return m


class StatefulBlock(Block):
    """A component that holds part of the forest's state, and so sits on the state bus.

    The word that `access` reads is on `word` `ACCESS_LATENCY` clocks later; otherwise `word` is zero.
    """

    ACCESS_LATENCY = 4

    def __init__(self, layouts: Layouts, **ports: wiring.Member) -> None:
        super().__init__(layouts, access=In(layouts.access), word=Out(layouts.word), **ports)
        self.words: list[Value] = []

    def add(self, m: Module, name: str, child: Child) -> Child:
        """Adds a submodule, and joins it to the state bus if it holds state."""
        m.submodules[name] = child
        if isinstance(child, StatefulBlock):
            m.d.comb += child.access.eq(self.access)
            self.words.append(child.word)
        return child

    def elaborate(self, platform: Any) -> Module:
        self.words = []
        m = super().elaborate(platform)
        m.d.comb += self.word.eq(either(self.words))
        return m
