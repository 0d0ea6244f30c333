"""Memories in the form that synthesis maps best."""

from typing import Any

from amaranth import Cat, Module, Mux
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory, ReadPort, WritePort
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.parts.logic import either
from arf_hdl.gateware.parts.pipeline import SETTLING, Pipeline
from arf_hdl.geometry import index_bits

_COLUMN = 16  # bits of the smallest block RAMs
_WORTH_A_BLOCK = 28  # bits


def wants_block_ram(width: int, depth: int) -> bool:
    """Yosys would build these depths from several distributed RAMs and a multiplexer for each bit."""
    return 16 < depth <= 256 and width >= 8


def bank_depths(depth: int) -> list[int]:
    """Synthesis would cut an odd depth into many, and put a slow multiplexer in front of the register."""
    first = 2 ** (depth.bit_length() - 1)
    return [first, depth - first] if 1024 <= first < depth <= first + first // 2 else [depth]


def columns(width: int, depth: int) -> list[tuple[int, bool]]:
    """How a compact core cuts up a row: the width of each column, and whether it is in block RAM."""
    widths = [min(_COLUMN, width - start) for start in range(0, width, _COLUMN)]
    return [(bits, bits * depth >= _WORTH_A_BLOCK) for bits in widths]


def ram(m: Module, name: str, width: int, depth: int) -> tuple[ReadPort, WritePort]:
    """A read in the clock of a write to the same row is undefined, which saves a bypass for each bit."""
    attrs: dict[str, int | str] = {"no_rw_check": 1}
    if wants_block_ram(width, depth):
        attrs["ram_style"] = "block"
    m.submodules[name] = memory = Memory(shape=width, depth=depth, init=[], attrs=attrs)
    return memory.read_port(), memory.write_port()


def rom(m: Module, name: str, table: list[int]) -> Memory:
    width, attrs = index_bits(max(table) + 2), {"rom_style": "block"}
    m.submodules[name] = memory = Memory(shape=width, depth=len(table), init=table, attrs=attrs)
    return memory


class Rows(wiring.Component):
    """One read and one write port. `row` follows `read_address` by two clocks, or one if not `registered`.

    `blank`, one clock after a read, makes that row read as zero. A read sees the writes of earlier clocks,
    and those of `forwarded` more: its own, and then the next. If `compact`, the row comes within the step.
    """

    def __init__(
        self,
        layout: data.Layout,
        depth: int,
        *,
        registered: bool = True,
        forwarded: int = 0,
        compact: bool = False,
    ) -> None:
        if depth < 1:
            raise ValueError(f"depth must be at least 1, not {depth}")
        if forwarded > 2:
            raise ValueError(f"forwarded must be at most 2, the clocks of a read, not {forwarded}")
        self._compact = compact
        self._depth, self._registered, self._forwarded = depth, registered, forwarded
        address = In(range(depth))
        ports = {"read_address": address, "blank": In(1), "row": Out(layout)}
        super().__init__(ports | {"write": In(1), "write_address": address, "write_row": In(layout)})

    def elaborate(self, platform: Any) -> Module:
        return self._in_columns() if self._compact else self._in_banks()

    def _in_columns(self) -> Module:
        m, parts, start = Module(), [], 0
        for number, (width, in_block) in enumerate(columns(self.row.shape().size, self._depth)):
            attrs: dict[str, int | str] = {"no_rw_check": 1, "ram_style": "block" if in_block else "logic"}
            m.submodules[f"column{number}"] = memory = Memory(
                shape=width, depth=self._depth, init=[], attrs=attrs
            )
            read, write = memory.read_port(domain=SETTLING if in_block else "comb"), memory.write_port()
            m.d.comb += [
                read.addr.eq(self.read_address),
                write.en.eq(self.write),
                write.addr.eq(self.write_address),
                write.data.eq(self.write_row.as_value()[start:]),
            ]
            parts.append(read.data)
            start += width
        m.d.comb += self.row.eq(Mux(self.blank, 0, Cat(parts)))
        return m

    def _in_banks(self) -> Module:
        m, p = Module(), Pipeline()
        width, banked = self.row.shape().size, self._registered and self._forwarded < 1
        depths = bank_depths(self._depth) if banked else [self._depth]
        p.address, p.written = self.read_address, self.write_row
        p.overwritten = self.write & (self.write_address == self.read_address)
        p.advance()

        rows, bank_bit = [], index_bits(depths[0])
        for number, depth in enumerate(depths):
            read, write = ram(m, f"bank{number}", width, depth)
            m.d.comb += [
                read.addr.eq(self.read_address),
                write.en.eq(self.write & (self.write_address[bank_bit:] == number)),
                write.addr.eq(self.write_address),
                write.data.eq(self.write_row),
            ]
            row = read.data
            if self._forwarded >= 1:
                row = Mux(p.overwritten, p.written, row)
            if self._forwarded >= 2:
                row = Mux(self.write & (self.write_address == p.address), self.write_row, row)
            row = Mux(self.blank | (p.address[bank_bit:] != number), 0, row)  # the register's own reset
            rows.append(p.registered("row", row) if self._registered else row)
        m.d.comb += self.row.eq(either(rows))
        p.add_to(m)
        return m
