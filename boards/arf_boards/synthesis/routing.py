"""The clock that a synthesised core reaches on an ECP5-85F, according to nextpnr."""

import json

from arf_boards.synthesis.yowasp import run_tool, work_folder

AIM_MHZ = 100
# The slowest speed grade, in the package that has a pin for each of a bare core's ports.
_DEVICE = ("--85k", "--speed", "6", "--package", "CABGA756")
# The static placer reaches a higher clock than the default one.
_EFFORT = ("--placer", "static", "--freq", str(AIM_MHZ), "--timing-allow-fail")


def routed_mhz(netlist: str, seed: int) -> float:
    """Places and routes. Paths to and from the pins do not count."""
    arguments = [*_DEVICE, "--json", "netlist.json", "--report", "report.json", "--seed", str(seed)]
    with work_folder() as folder:
        (folder / "netlist.json").write_text(netlist)
        run_tool("nextpnr_ecp5", [*arguments, *_EFFORT], folder)
        (clock,) = json.loads((folder / "report.json").read_text())["fmax"].values()
    return float(clock["achieved"])
