import json
import shutil
import subprocess
from pathlib import Path

import pytest

from arf_boards.synthesis.yowasp import run_tool

BUILD = "build data.csv --board arty-a7-100 -o out"
# Stands in for Vivado, so it shows only that the script is sound Tcl and does things in the right order.
VIVADO = """
proc unknown {args} {}
proc add_files {name} { close [open $name] }
proc read_xdc {name} { source $name }
proc get_property {name object} { return $::env(SLACK) }
proc write_bitstream {args} { close [open [lindex $args end] w] }
source arf.tcl
"""


def test_the_project_has_every_module_and_only_primitives_that_exist(arf):
    figures = json.loads(arf(f"{BUILD} --trees 1 --set depth=1 --set slots=1 --json").stdout)
    assert [figures[key] for key in ("bitstream", "fmax_mhz", "lut", "bram")] == [None] * 4
    assert figures["clock_mhz"] == 100
    library = "read_verilog -lib +/xilinx/cells_sim.v +/xilinx/cells_xtra.v"
    script = f"{library}; read_verilog arf.v arf_serial.v; hierarchy -check -top arf; stat"
    log = run_tool("yosys", ["-p", script], Path("out"))
    assert "PLLE2_BASE" in log and "=== arf_lane ===" in log


@pytest.mark.skipif(shutil.which("tclsh") is None, reason="needs tclsh")
def test_the_script_leaves_a_bitstream_only_if_timing_is_met(arf, refused, stand_in, monkeypatch):
    folder = "a [b] $c {d"
    assert arf(["build", "data.csv", "--board", "arty-a7-100", "-o", folder]).exit_code == 0
    flash = ["flash", folder, "--dry-run"]
    assert "run: vivado -mode batch -source arf.tcl" in refused(flash)
    Path("vivado.tcl").write_text(VIVADO)

    def vivado(slack):
        monkeypatch.setenv("SLACK", slack)
        return subprocess.run(["tclsh", "../vivado.tcl"], cwd=folder, capture_output=True, text=True)

    assert vivado("0.5").stderr == ""
    assert "--board arty_a7_100t" in arf(flash).stdout
    assert "timing is not met" in vivado("-0.1").stderr
    assert "there is no" in refused(flash)


def test_vivados_bitstream_is_neither_overwritten_nor_passed_off_as_a_new_forests(arf, refused, stand_in):
    arf(BUILD)
    Path("out/arf.bit").write_text("from Vivado")
    stand_in(f"// Another forest\n{Path('out/arf_serial.v').read_text()}")
    assert "not written by build" in refused(f"{BUILD} --trees 3")
    assert Path("out/arf.bit").read_text() == "from Vivado"
    assert "failed or was stopped" in refused("flash out")


def test_building_the_same_design_again_keeps_vivados_bitstream(arf, stand_in):
    arf(BUILD)
    Path("out/arf.bit").write_text("from Vivado")
    assert arf(BUILD).exit_code == 0
    assert arf("flash out --dry-run").stdout.endswith("arf.bit\n")
