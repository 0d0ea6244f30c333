"""What nextpnr says of a design: its area, its clock and its slowest path."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from arf_boards.resources import TITLES
from arf_boards.synthesis.yowasp import run_tool, work_folder
from arf_hdl.errors import ArfError

_REPORT = "report.json"
# The slowest speed grade, in the package that has a pin for each of a bare core's ports.
_BARE_DEVICE = ("--85k", "--speed", "6", "--package", "CABGA756")
# The static placer reaches a higher clock than the default one.
_BARE_EFFORT = ("--placer", "static", "--freq", "100")
# An iCE40's flip-flops are part of its logic cells.
_SITES = {
    "ecp5": {"TRELLIS_COMB": "lut", "TRELLIS_FF": "ff", "DP16KD": "bram", "MULT18X18D": "dsp"},
    "ice40": {"ICESTORM_LC": "lut", "ICESTORM_RAM": "bram", "ICESTORM_DSP": "dsp"},
}
_SITE_TITLES = {site: TITLES[kind] for sites in _SITES.values() for site, kind in sites.items()}
_SITE_TITLES["ICESTORM_LC"] = "logic cells"
_UTILISATION = re.compile(r"^Info:\s+(\w+):\s+(\d+)/\s*(\d+)\s+\d+%$", re.MULTILINE)
# Yosys names a cell after a signal near it, and then after each cell on the way there. Of a signal
# that has no name, the module is left.
_CELL_SUFFIX = re.compile(r"(_(TRELLIS|SB|LUT4|CCU2C|PFUMX|L6MUX21|DP16KD|MULT18X18D)|\.?\$|\._\d+_).*")


@dataclass(frozen=True)
class RoutingReport:
    """`used` and `available` are by the names of `Resources`."""

    fmax_mhz: float
    used: dict[str, int]
    available: dict[str, int]
    slowest_path: tuple[str, str]

    @classmethod
    def load(cls, folder: Path, family: str) -> Self:
        """From the folder in which nextpnr ran with `report_arguments`."""
        report = json.loads((folder / _REPORT).read_text(encoding="utf-8"))
        clock = min(report["fmax"], key=lambda name: report["fmax"][name]["achieved"])
        sites = {kind: report["utilization"][site] for site, kind in _SITES[family].items()}
        steps = next(
            path["path"]
            for path in report["critical_paths"]
            if path["from"] == path["to"] == f"posedge {clock}"
        )
        return cls(
            fmax_mhz=report["fmax"][clock]["achieved"],
            used={kind: site["used"] for kind, site in sites.items()},
            available={kind: site["available"] for kind, site in sites.items()},
            slowest_path=_ends(steps),
        )

    def meets(self, clock_mhz: float) -> bool:
        return self.fmax_mhz >= clock_mhz


def report_arguments(seed: int) -> list[str]:
    """With these, nextpnr writes its report even for a design that misses its clock."""
    return ["--seed", str(seed), "--report", _REPORT, "--timing-allow-fail"]


def routed_mhz(netlist: str, seed: int) -> float:
    """Places and routes a bare core on an ECP5-85F. Paths to and from the pins do not count."""
    arguments = [*_BARE_DEVICE, *_BARE_EFFORT, "--json", "netlist.json", *report_arguments(seed)]
    with work_folder() as folder:
        (folder / "netlist.json").write_text(netlist)
        run_tool("nextpnr-ecp5", arguments, folder)
        return RoutingReport.load(folder, "ecp5").fmax_mhz


def explain_overflow(log: Path, board: str) -> None:
    """Explains a failure that is due to the design's size. nextpnr writes no report then."""
    lacking = [
        f"{int(used):,} {_SITE_TITLES.get(site, site)} where there are {int(available):,}"
        for site, used, available in _UTILISATION.findall(log.read_text(encoding="utf-8"))
        if int(used) > int(available)
    ]
    if lacking:
        raise ArfError(
            f"the forest does not fit {board}: it needs {', and '.join(lacking)}.\n"
            f"Choose fewer trees, leaves, slots or tests, or a larger board; see {log}"
        ) from None


def _ends(steps: list[dict[str, Any]]) -> tuple[str, str]:
    first = next(step["net"] for step in steps if "net" in step)
    return _CELL_SUFFIX.sub("", first), _CELL_SUFFIX.sub("", steps[-1]["to"]["cell"])
