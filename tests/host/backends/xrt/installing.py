"""Puts a simulated card in the place of a real one."""

import sys
from pathlib import Path
from types import SimpleNamespace

from arf_boards.alveo.project import CARDS, project_files
from host.backends.xrt import pyxrt_stand_in
from host.backends.xrt.card import SimulatedCard


def install(monkeypatch, spec, buffer_bytes):
    machine = pyxrt_stand_in.Machine(SimulatedCard(spec, 4 * buffer_bytes + 2 * pyxrt_stand_in.PAGE))
    module = SimpleNamespace(**{name: getattr(pyxrt_stand_in, name) for name in pyxrt_stand_in.__all__})
    monkeypatch.setattr(pyxrt_stand_in, "machine", machine)
    monkeypatch.setitem(sys.modules, "pyxrt", module)
    monkeypatch.setattr("arf_fpga.backends.xrt.forest.BUFFER_BYTES", buffer_bytes)
    files = project_files(CARDS["alveo-u55c"], 200, "", spec.hardware.statistics_banks)
    Path("arf.xclbin").write_bytes(files["kernel.xml"])
    return machine
