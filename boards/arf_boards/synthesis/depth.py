"""The depth of the logic in a netlist that Yosys wrote as JSON."""

import re
from graphlib import TopologicalSorter
from typing import Any

_LUT = re.compile(r"(SB_)?LUT\d|INV")
_GLUE = re.compile(r"MUXF\d|CARRY\d|CCU2C|PFUMX|L6MUX21|SB_CARRY")  # fast, dedicated logic between LUTs


def lut_depth(module: dict[str, Any]) -> int:
    """The most LUTs on a path between registers, memories, multipliers, submodules and ports."""
    cells = [
        cell for cell in module["cells"].values() if _LUT.match(cell["type"]) or _GLUE.match(cell["type"])
    ]
    drivers = {bit: number for number, cell in enumerate(cells) for bit in _bits(cell, "output")}
    sources = {
        n: [drivers[bit] for bit in _bits(cell, "input") if bit in drivers] for n, cell in enumerate(cells)
    }
    depths: dict[int, int] = {}
    for number in TopologicalSorter(sources).static_order():
        before = max((depths[source] for source in sources[number]), default=0)
        depths[number] = before + bool(_LUT.match(cells[number]["type"]))
    return max(depths.values(), default=0)


def _bits(cell: dict[str, Any], direction: str) -> list[int]:
    ports = (port for port, flow in cell["port_directions"].items() if flow == direction)
    return [bit for port in ports for bit in cell["connections"][port]]
