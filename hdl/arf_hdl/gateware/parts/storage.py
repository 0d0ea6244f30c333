"""A lane's share of a state region, as a memory or as registers, within reach of the state bus."""

from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from ...geometry import index_bits
from ...state_layout import WORD_BITS
from ..layouts import Layouts
from .block import StatefulBlock
from .logic import select
from .pipeline import REVISIT, Pipeline

READ_LATENCY = 2  # a register follows the memory, whose output is too slow for logic


def _rows_here(layouts: Layouts, name: str) -> int:
    region = layouts.state[name]
    return region.rows * (1 if region.shared else layouts.geometry.lane_capacity)


def _decode(p: Pipeline, block: StatefulBlock, name: str) -> None:
    """Defines `reading`, `writing` and `address` for a region from the state bus."""
    access, region = block.access, block.layouts.state[name]
    chosen = access.valid & (access.region == block.layouts.state.number(name))
    p.reading = chosen & ~access.write
    p.writing = chosen & access.write
    p.address = access.member * region.rows + access.row[: index_bits(region.rows)]


def _words(row: Value) -> list[Value]:
    return [row[start : start + WORD_BITS] for start in range(0, len(row), WORD_BITS)]


class RegionMemory(StatefulBlock):
    """One read and one write port. `row` follows `read_address` by `READ_LATENCY` clocks.

    The state bus borrows both ports, so it may be used only while the lane is idle. It writes a row when
    given the row's last word.
    """

    def __init__(self, layouts: Layouts, name: str) -> None:
        self.name = name
        self.depth = _rows_here(layouts, name)
        super().__init__(
            layouts,
            read_address=In(range(self.depth)),
            row=Out(layouts.row(name)),
            write=In(1),
            write_address=In(range(self.depth)),
            write_row=In(layouts.row(name)),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        width, access = len(self.row.as_value()), self.access
        if not width:
            return
        m.submodules.memory = memory = Memory(shape=width, depth=self.depth, init=[])
        read, write = memory.read_port(), memory.write_port()

        _decode(p, self, self.name)
        p.word = access.word
        gathered = Signal(width, reset_less=True)
        for number, word in enumerate(_words(gathered)):
            with m.If(access.clear | p.writing & (access.word == number)):
                m.d.sync += word.eq(access.data)
        p.storing = access.clear | p.writing & (access.word == len(_words(gathered)) - 1)
        p.advance()

        m.d.comb += [
            read.addr.eq(Mux(p.reading, p.address, self.read_address)),
            write.en.eq(p.storing | self.write),
            write.addr.eq(Mux(p.storing, p.address, self.write_address)),
            write.data.eq(Mux(p.storing, gathered, self.write_row)),
        ]
        p.advance()
        p.row = read.data
        p.advance()

        m.d.comb += self.row.eq(p.row)
        self.words.append(p.registered("word", Mux(p.reading, select(p.word, _words(p.row)), 0)))


class Table:
    """A region's memory inside a pipeline: read a row in one stage, and write it back in a later one."""

    def __init__(self, block: StatefulBlock, m: Module, p: Pipeline, name: str, address: Value) -> None:
        self._m, self._p, self._name, self._read_stage = m, p, name, p.stage
        self._memory = block.add(m, name, RegionMemory(block.layouts, name))
        self.layout = block.layouts.row(name)
        p[f"{name}_address"] = address
        m.d.comb += self._memory.read_address.eq(address)
        p.expect(f"{name}_row", self._memory.row, after=READ_LATENCY)

    @property
    def row(self) -> data.View:
        return self._p[f"{self._name}_row"]

    def write(self, enable: Value, row: Any, address: Value | None = None) -> None:
        assert self._p.stage - self._read_stage < REVISIT, "the tree's next visit would read a stale row"
        self._m.d.comb += [
            self._memory.write.eq(enable),
            self._memory.write_address.eq(self._p[f"{self._name}_address"] if address is None else address),
            self._memory.write_row.eq(row),
        ]


def region_registers(block: StatefulBlock, m: Module, name: str) -> list[data.View]:
    """A register for each row of a region whose rows fit one word. The caller drives them too."""
    count = _rows_here(block.layouts, name)
    rows = [Signal(block.layouts.row(name), name=f"{name}{n}") for n in range(count)]
    p = Pipeline()
    _decode(p, block, name)
    p.data = block.access.data
    p.advance()
    for number, row in enumerate(rows):
        with m.If(p.writing & (p.address == number)):
            m.d.sync += row.eq(p.data)
    p.word = Mux(p.reading, select(p.address, rows), 0)
    p.advance_to(block.ACCESS_LATENCY)
    block.words.append(p.word)
    p.add_to(m)
    return rows
