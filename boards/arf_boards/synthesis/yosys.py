"""What a design costs on an FPGA family, and where its memories go, according to Yosys."""

import json
import logging
import math
import re
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Any

from arf_boards.families import FAMILIES
from arf_boards.resources import Resources
from arf_boards.synthesis.depth import lut_depth
from arf_boards.synthesis.yowasp import run_tool, work_folder
from arf_hdl.errors import ArfError
from arf_hdl.export.verilog import core_verilog, lane_module
from arf_hdl.spec import Spec

logger = logging.getLogger(__name__)

MAPPED_MEMORY = re.compile(r"^mapping memory [^.\s]+\.(\S+) via (\S+)$", re.MULTILINE)
DISTRIBUTED_RAM_CELL = re.compile("LUTRAM|DPR16X4")


class Placement(StrEnum):
    BLOCK_RAM = "block RAM"  # UltraRAM too.
    DISTRIBUTED_RAM = "distributed RAM"
    FLIP_FLOPS = "flip-flops"  # Or plain logic, for a ROM.


@dataclass(frozen=True, kw_only=True)
class Memory:
    """`name` is its dotted path below the top level. `bits` leaves out columns that Yosys found unused."""

    name: str
    bits: int
    placement: Placement


@dataclass(frozen=True, kw_only=True)
class SynthesisReport:
    """The amounts are those of `Resources`. `netlist` is Yosys's JSON, which nextpnr reads."""

    lut: int
    ff: int
    bram: int
    uram: int
    dsp: int
    lut_depth: int
    cells: dict[str, int]
    memories: tuple[Memory, ...]
    netlist: str = field(repr=False)

    @property
    def resources(self) -> Resources:
        return Resources(self.lut, self.ff, self.bram, self.uram, self.dsp)


def synthesize_core(spec: Spec, family: str) -> SynthesisReport:
    logger.info("synthesising with Yosys, which takes minutes")
    return synthesize(
        core_verilog(spec),
        "arf_core",
        family,
        lane_module() if spec.hardware.lanes > 1 else None,
        spec.hardware.is_compact,
    )


def synthesize(
    verilog: str, top: str, family: str, repeated: str | None = None, compact: bool = False
) -> SynthesisReport:
    """The module `repeated` is synthesised once and counted for each instance. All else is flattened."""
    if family not in FAMILIES:
        raise ArfError(f"there is no FPGA family {family!r}; choose from {', '.join(FAMILIES)}")
    target = FAMILIES[family]
    script = [
        # A memory that the parser turned into registers would be missing from the report.
        "read_verilog -nomem2reg design.v",
        *(target.preparation if compact else ()),
        *([f"setattr -mod -set keep_hierarchy 1 {repeated}"] if repeated else []),
        f"{target.command} -top {top} -run :{target.memory_step}",
        "json -compat-int -o memories.json t:$mem_v2",
        f"{target.command} -top {top} -run {target.memory_step}:check",
        "blackbox =A:whitebox",
        "write_json netlist.json",
    ]
    with work_folder() as folder:
        (folder / "design.v").write_text(verilog)
        log = run_tool("yosys", ["-p", "; ".join(script)], folder)
        netlist = (folder / "netlist.json").read_text()
        memories = _memories((folder / "memories.json").read_text(), log)
    modules = {
        name: module for name, module in json.loads(netlist)["modules"].items() if name in (top, repeated)
    }
    cells = _count_cells(modules, top)
    totals = {resource: _total(costs, cells) for resource, costs in target.costs.items()}
    depth = max(map(lut_depth, modules.values()))
    return SynthesisReport(**totals, lut_depth=depth, cells=dict(cells), memories=memories, netlist=netlist)


def _count_cells(modules: dict[str, Any], name: str) -> Counter[str]:
    cells = Counter(cell["type"] for cell in modules[name]["cells"].values())
    for inner in cells.keys() & modules.keys():
        instances = cells.pop(inner)
        cells.update({kind: count * instances for kind, count in _count_cells(modules, inner).items()})
    return cells


def _total(costs: dict[str, float], cells: dict[str, int]) -> int:
    return math.ceil(
        sum(
            cost * count
            for pattern, cost in costs.items()
            for cell, count in cells.items()
            if fnmatchcase(cell, pattern)
        )
    )


def _memories(netlist: str, log: str) -> tuple[Memory, ...]:
    in_ram = {
        name: Placement.DISTRIBUTED_RAM if DISTRIBUTED_RAM_CELL.search(cell) else Placement.BLOCK_RAM
        for name, cell in MAPPED_MEMORY.findall(log)
    }
    memories = []
    for module in json.loads(netlist)["modules"].values():
        for cell in module["cells"].values():
            parameters = cell["parameters"]
            name = parameters["MEMID"].removeprefix("\\")
            bits = parameters["SIZE"] * parameters["WIDTH"]
            memories.append(Memory(name=name, bits=bits, placement=in_ram.get(name, Placement.FLIP_FLOPS)))
    return tuple(memories)
