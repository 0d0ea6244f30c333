"""The base class of the core's components."""

from typing import Any, TypeVar

from amaranth import Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import either
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.timing import READ_LATENCY

Child = TypeVar("Child")


class Block(wiring.Component):
    """A component whose `build` is given a module and a pipeline."""

    FEEDS_BACK = False  # if so, its pipeline keeps its registers in a compact core

    def __init__(self, layouts: Layouts, **ports: wiring.Member) -> None:
        self.layouts = layouts
        self.geometry, self.timing = layouts.geometry, layouts.timing
        super().__init__(ports)

    def build(self, m: Module, p: Pipeline) -> None:
        raise NotImplementedError

    def elaborate(self, platform: Any) -> Module:
        m, p = Module(), Pipeline(self.timing.compact and not self.FEEDS_BACK)
        self.build(m, p)
        p.add_to(m)
        return m


class StatefulBlock(Block):
    """A component that holds part of the forest's state, and so sits on the state bus.

    The row that `access` names is on `found` `ACCESS_LATENCY` clocks later, and zero if it is another
    block's. In the clocks that follow no access, `found` means nothing.
    """

    ACCESS_LATENCY = 1 + READ_LATENCY

    def __init__(self, layouts: Layouts, **ports: wiring.Member) -> None:
        super().__init__(layouts, access=In(layouts.row_access), found=Out(layouts.widest_row), **ports)
        self.rows: list[Value] = []

    def add(self, m: Module, name: str, child: Child) -> Child:
        """Adds a submodule, and joins it to the state bus if it holds state."""
        m.submodules[name] = child
        if isinstance(child, StatefulBlock):
            m.d.comb += child.access.eq(self.access)
            self.rows.append(child.found)
        return child

    def elaborate(self, platform: Any) -> Module:
        self.rows = []
        m = super().elaborate(platform)
        m.d.comb += self.found.eq(either(self.rows))
        return m
