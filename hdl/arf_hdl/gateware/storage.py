"""A lane's share of a state region, as a memory or as registers, within reach of the state bus."""

from typing import Any

from amaranth import Const, Module, Mux, Signal, Value
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import StatefulBlock
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import select, times
from arf_hdl.gateware.parts.memory import Rows
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.geometry import index_bits
from arf_hdl.timing import PLAIN_REVISIT, READ_LATENCY


class _Region(StatefulBlock):
    """One read and one write port. `row` follows `read_address` by `READ_LATENCY` clocks.

    The state bus borrows both ports, so it may be used only while the lane is idle. The regions that it
    passes over read as zero, so that the rows of all can simply be ORed.
    """

    def __init__(self, layouts: Layouts, name: str, **ports: Any) -> None:
        self.name, self.region = name, layouts.state[name]
        self.depth = self.region.lane_rows(layouts.geometry)
        super().__init__(
            layouts,
            read_address=In(range(self.depth)),
            row=Out(layouts.row(name)),
            write=In(1),
            write_address=In(range(self.depth)),
            write_row=In(layouts.row(name)),
            **ports,
        )

    def _decode(self, p: Pipeline) -> None:
        """Reads the state bus, and moves to the stage in which it has the ports."""
        access, rows = self.access, self.region.rows
        named = access.region == self.layouts.state.number(self.name)
        p.borrowed, p.bus_row = access.valid, access.data[: len(self.row.as_value())]
        p.passed_over = ~named if p.compact else access.valid & ~named
        p.storing = access.write & (named | access.clear)
        p.bus_address = (times(access.member, rows) + access.row[: index_bits(rows)])[
            : len(self.read_address)
        ]
        p.advance()
        p.read_address = Mux(p.borrowed, p.bus_address, self.read_address)

    def _hidden(self, p: Pipeline) -> Value:
        """Whether to zero the row, which is free only in the register that a compact core lacks."""
        return Const(0) if p.compact else p.passed_over

    def _show(self, m: Module, p: Pipeline, row: Any) -> None:
        m.d.comb += self.row.eq(row)
        self.rows.append(Mux(p.passed_over, 0, self.row) if p.compact else self.row.as_value())


class RegionMemory(_Region):
    """A region in `Rows`, with their `blank` and `forwarded`. A `buffered` write takes a clock longer."""

    def __init__(self, layouts: Layouts, name: str) -> None:
        super().__init__(layouts, name, blank=In(1))
        self.forwarded, self.buffered = 0, False

    def build(self, m: Module, p: Pipeline) -> None:
        if not self.row.shape().size:
            return
        m.submodules.rows = rows = Rows(
            self.row.shape(), self.depth, forwarded=self.forwarded, compact=p.compact
        )
        self._decode(p)
        writing = {
            "write": p.storing | self.write,
            "write_address": Mux(p.borrowed, p.bus_address, self.write_address),
            "write_row": Mux(p.borrowed, p.bus_row, self.write_row),
        }
        for port, value in writing.items():
            m.d.comb += getattr(rows, port).eq(p.registered(port, value) if self.buffered else value)
        m.d.comb += rows.read_address.eq(p.read_address)
        p.advance()
        m.d.comb += rows.blank.eq(self._hidden(p) | self.blank)
        self._show(m, p, rows.row)


class RegionRegisters(_Region):
    """A region in registers: `contents` shows every row at once, and single bits can be set and cleared."""

    def __init__(self, layouts: Layouts, name: str) -> None:
        rows = data.ArrayLayout(layouts.row(name), layouts.state[name].lane_rows(layouts.geometry))
        super().__init__(layouts, name, contents=Out(rows), set_bits=In(rows), clear_bits=In(rows))

    def build(self, m: Module, p: Pipeline) -> None:
        self._decode(p)
        address, row = Signal.like(self.write_address), Signal.like(self.write_row)
        m.d.comb += [
            address.eq(Mux(p.borrowed, p.bus_address, self.write_address)),
            row.eq(Mux(p.borrowed, p.bus_row, self.write_row)),
        ]
        rows = [Signal.like(row, name=f"row{n}", reset_less=True) for n in range(self.depth)]
        for number, register in enumerate(rows):
            written = Mux((p.storing | self.write) & (address == number), row, register)
            m.d.sync += register.eq(
                written & ~self.clear_bits[number].as_value() | self.set_bits[number].as_value()
            )
            m.d.comb += self.contents[number].eq(register)
        p.advance()
        self._show(m, p, p.registered("row", Mux(self._hidden(p), 0, select(p.read_address, rows))))


class Table:
    """A region's memory inside a pipeline: read a row in one stage, and write it back in a later one.

    The member's next op sees that write, through forwarding if the lane's `revisit` is too short for it.
    """

    def __init__(self, block: StatefulBlock, m: Module, p: Pipeline, name: str, address: Value) -> None:
        self._m, self._p, self._name, self._read_stage = m, p, name, p.stage
        self._revisit = block.timing.revisit
        self._memory = block.add(m, name, RegionMemory(block.layouts, name))
        self.layout = block.layouts.row(name)
        p[f"{name}_address"] = address
        m.d.comb += self._memory.read_address.eq(address)
        p.expect(f"{name}_row", self._memory.row, after=READ_LATENCY)

    @property
    def row(self) -> data.View:
        return self._p[f"{self._name}_row"]

    def blank(self, condition: Value) -> None:
        assert self._p.stage == self._read_stage + 1, "a row is blanked as it leaves the memory"
        self._m.d.comb += self._memory.blank.eq(condition)

    def write(self, enable: Value, row: Any, address: Value | None = None) -> None:
        clocks = self._p.stage - self._read_stage
        assert clocks < PLAIN_REVISIT, "the tree's next visit would read a stale row"
        self._memory.forwarded = clocks + 1 - self._revisit
        # A row that takes all its clocks comes from deep logic, which a register keeps off the long wires.
        self._memory.buffered = clocks == PLAIN_REVISIT - 1 and self._revisit > PLAIN_REVISIT
        self._m.d.comb += [
            self._memory.write.eq(enable),
            self._memory.write_address.eq(self._p[f"{self._name}_address"] if address is None else address),
            self._memory.write_row.eq(row),
        ]
