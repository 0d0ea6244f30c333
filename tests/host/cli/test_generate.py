"""Which files `generate` replaces. What they hold is tested in integration/."""

import subprocess
import sys
from pathlib import Path

import pytest

from arf_fpga import Spec
from command_line import as_json, invoke


@pytest.fixture
def quick_verilog(monkeypatch):
    monkeypatch.setattr(
        "arf_hdl.export.files.core_verilog", lambda spec, name: f"// {spec.learner.trees} trees"
    )
    monkeypatch.setattr("arf_hdl.export.files.axi_verilog", lambda spec, name: "// control")


def test_a_script_without_a_main_guard_can_generate():
    Path("script.py").write_text(
        "from arf_fpga.cli import main\n"
        "from arf_hdl.export import files\n"
        "files.core_verilog = files.axi_verilog = lambda spec, name: ''\n"
        "main()\n"
    )
    subprocess.run([sys.executable, "script.py", "generate", "data.csv", "-o", "core"], check=True)
    assert Path("core/arf_results.hex").exists()


def test_generate_replaces_its_own_files(quick_verilog):
    for trees in (2, 3, 3, 2):
        as_json(f"generate data.csv -o core --trees {trees}")
        assert Spec.load("core/arf.toml").learner.trees == trees


def test_generate_keeps_an_edited_file(quick_verilog):
    as_json("generate data.csv -o core --trees 2")
    saved = Path("core/arf.toml")
    saved.write_text(saved.read_text().replace("trees = 2", "trees = 7"))
    for trees in (2, 7):
        assert "arf.toml was edited" in invoke("generate data.csv -o core --trees 3").stderr
        assert Path("core/arf_core.v").read_text().startswith(f"// {trees} trees\n")
        assert Spec.load(saved).learner.trees == 7
        as_json("generate --spec core/arf.toml -o core")
