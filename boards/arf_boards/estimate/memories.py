"""A core's memories, and the cells that synthesis would build them from."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from amaranth import Shape

from arf_boards.families import FAMILIES, Family, RamCell
from arf_boards.resources import Resources, total
from arf_hdl import constants as c
from arf_hdl.gateware.external.directory import ENTRY
from arf_hdl.gateware.external.state_access import request_layout
from arf_hdl.gateware.external.updater import pending_layout
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.memory import bank_depths, columns, wants_block_ram
from arf_hdl.gateware.state_port.port import StatePort
from arf_hdl.gateware.training.outbox import outbox_depth
from arf_hdl.gateware.vote_collection import RESULT_QUEUE
from arf_hdl.geometry import index_bits
from arf_hdl.state.banks import FETCH_AHEAD, WINDOW

_IN_REGISTERS = ("clock", "roles", "verdicts", "schedule")
_BYTE = 9  # With a write enable for each, parts of one memory can share a cell.


class Ram(NamedTuple):
    width: int
    depth: int
    rom: bool = False


def memories_cost(layouts: Layouts, family: str) -> Resources:
    target, lanes = FAMILIES[family], len(layouts.geometry.lane_members)
    if layouts.timing.compact:
        return _compact_cost(layouts, target)
    lane = total(*(_cost(ram, target) for ram in lane_memories(layouts)))
    return total(lane.times(lanes), *(_cost(ram, target) for ram in shared_memories(layouts)))


def _compact_cost(layouts: Layouts, family: Family) -> Resources:
    """Its regions in columns, and one table. Its queues are registers, which count as logic."""
    parts = [_cost(Ram(int(c.N_LOG_N[-1]).bit_length(), len(c.N_LOG_N), rom=True), family)]
    for region in layouts.state.regions.values():
        depth = region.lane_rows(layouts.geometry)
        for number, (width, in_block) in enumerate(columns(sum(region.widths), depth)):
            if not in_block or region.name in _IN_REGISTERS:
                parts.append(Resources(lut=width * family.multiplexer(depth), ff=width * depth))
            elif region.name == "alarms" and number < family.single_port_rams:
                parts.append(Resources(uram=1))
            else:
                parts.append(_cost(Ram(width, depth, rom=True), family))  # which takes only block RAM
    return total(*parts)


def lane_memories(layouts: Layouts) -> Iterator[Ram]:
    g = layouts.geometry
    yield from _regions(layouts, shared=False)
    for item in (layouts.evaluation, layouts.candidate, layouts.outcome):
        yield _queue(item, g.lane_trees)
    if layouts.external:
        yield _queue(layouts.update, outbox_depth(layouts))
        yield from (_queue(item, FETCH_AHEAD) for item in (layouts.beat, layouts.counters))
    if layouts.timing.job_queue:
        yield _queue(layouts.job, g.spec.hardware.queue)
    yield Ram(c.MAX_WEIGHT.bit_length(), 2**c.POISSON_BITS, rom=True)
    yield from [Ram(int(c.N_LOG_N[-1]).bit_length(), len(c.N_LOG_N), rom=True)] * (layouts.split_width + 1)


def shared_memories(layouts: Layouts) -> Iterator[Ram]:
    hardware = layouts.geometry.spec.hardware
    yield from _regions(layouts, shared=True)
    yield from [_queue(layouts.lane_scores, hardware.queue)] * hardware.lanes
    yield _queue(layouts.ticket, hardware.queue)
    yield _queue(layouts.result, RESULT_QUEUE)
    yield _queue(layouts.state_reply, StatePort.reply_queue(layouts))
    if layouts.external:
        yield from _store_memories(layouts)


def _store_memories(layouts: Layouts) -> Iterator[Ram]:
    banks, place = layouts.banks, max(index_bits(layouts.banks.bank_rows), 1)
    yield Ram(ENTRY.size, banks.rows)
    under_way = [index_bits(banks.rows), pending_layout(layouts), layouts.counters, banks.count]
    yield from (_queue(item, WINDOW) for item in under_way + [place, layouts.counters] * 2 * banks.count)
    for item in (request_layout(layouts), 1, layouts.state_reply):
        yield _queue(item, StatePort.reply_queue(layouts))


def _regions(layouts: Layouts, shared: bool) -> Iterator[Ram]:
    for region in layouts.on_chip:
        if region.shared == shared and region.name not in _IN_REGISTERS and (width := sum(region.widths)):
            yield from (Ram(width, depth) for depth in bank_depths(region.lane_rows(layouts.geometry)))


def _queue(item: Shape, depth: int) -> Ram:
    return Ram(Shape.cast(item).width, 2 ** index_bits(max(depth, 2)))


@cache
def _cost(ram: Ram, family: Family) -> Resources:
    """The cheapest way by Yosys's prices, with the logic round the cells."""
    block_only = ram.rom or wants_block_ram(ram.width, ram.depth)
    cells = [cell for cell in family.ram_cells if cell.uses.bram or not block_only]
    ways = [_in_cells(ram, cell, *shape, family) for cell in cells for shape in cell.shapes]
    if not block_only:
        bits = ram.width * ram.depth
        ways.append((bits, Resources(lut=ram.width * family.multiplexer(ram.depth), ff=bits + ram.width)))
    return min(ways)[1]


def _in_cells(ram: Ram, cell: RamCell, depth: int, width: int, family: Family) -> tuple[float, Resources]:
    parts = math.ceil(ram.depth / depth)
    grain = width if cell.uses.lut or width % _BYTE else _BYTE
    count = math.ceil(parts * math.ceil(ram.width / grain) * grain / width)
    # Distributed RAM has no output register, and the part of it that is not used costs Yosys nothing.
    price = cell.price * (parts * ram.width / width if cell.uses.lut else count)
    logic = Resources(lut=ram.width * family.multiplexer(parts), ff=ram.width if cell.uses.lut else 0)
    return price + ram.width * (parts - 1) / 2, total(cell.uses.times(count), logic)
