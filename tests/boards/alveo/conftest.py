import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from arf_boards.alveo.project import CARDS, project_files
from arf_fpga.cli import main
from boards.alveo import pyxrt_stand_in
from boards.alveo.card import SimulatedCard
from boards.link.tiny import SPEC


@pytest.fixture
def arf(tmp_path, monkeypatch):
    """Runs the command in a folder that holds `forest.toml`."""
    monkeypatch.chdir(tmp_path)
    SPEC.save("forest.toml")
    return lambda command: CliRunner().invoke(main, command, catch_exceptions=False)


@pytest.fixture
def install(arf, monkeypatch):
    """Puts a simulated card behind `import pyxrt`, and leaves `arf.xclbin` for it in the folder."""

    def install(spec, buffer_bytes):
        machine = pyxrt_stand_in.Machine(SimulatedCard(spec, 4 * buffer_bytes + 2 * pyxrt_stand_in.PAGE))
        module = SimpleNamespace(**{name: getattr(pyxrt_stand_in, name) for name in pyxrt_stand_in.__all__})
        monkeypatch.setattr(pyxrt_stand_in, "machine", machine)
        monkeypatch.setitem(sys.modules, "pyxrt", module)
        monkeypatch.setattr("arf_fpga.backends.xrt.forest.BUFFER_BYTES", buffer_bytes)
        Path("arf.xclbin").write_bytes(
            project_files(CARDS["alveo-u55c"], 200, "", spec.hardware.statistics_banks)["kernel.xml"]
        )
        return machine

    return install


@pytest.fixture
def machine(install):
    return install(SPEC, 2**15)
