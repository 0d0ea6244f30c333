"""The Vitis project, run by make and tclsh with the vendor's tools replaced by recorders."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from arf_boards.alveo.project import CARDS
from arf_boards.boards import BOARDS
from boards.stand_ins import VIVADO, VPP, write_program
from tiny_forest import SPEC

FOLDER = "a [b] $c {d"
BUILD = ["build", "--spec", "forest.toml", "--board", "alveo-u55c", "-o", FOLDER, "--json"]

needs_tools = pytest.mark.skipif(not all(map(shutil.which, ["tclsh", "make"])), reason="needs tclsh and make")


@pytest.fixture(autouse=True)
def saved_spec(arf):
    SPEC.save("forest.toml")


@pytest.fixture(autouse=True)
def quick_verilog(monkeypatch):
    monkeypatch.setattr("arf_boards.alveo.building.kernel_verilog", lambda spec: f"// {spec.learner.trees}\n")


@pytest.fixture
def vitis(tmp_path, monkeypatch):
    (tools := tmp_path / "tools").mkdir()
    write_program(tools / "vivado", VIVADO)
    write_program(tools / "v++", VPP)
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("VITIS_PLATFORM", raising=False)


def test_every_board_without_a_uart_is_a_card():
    assert {name for name, board in BOARDS.items() if board.kit is None} == CARDS.keys()


@pytest.mark.parametrize(("board", "bank"), [("u55c", "HBM[0]"), ("u280", "HBM[0]"), ("u250", "DDR[0]")])
def test_without_vitis_it_writes_the_project_and_says_what_to_run(arf, monkeypatch, board, bank):
    monkeypatch.setenv("PATH", "")
    result = arf(f"build --spec forest.toml --board alveo-{board} --clock 250 -o out")
    assert re.search(r"Vitis project +out\nnext, in that folder +make\n", result.stdout)
    assert f"xilinx_{board}_" in Path("out/Makefile").read_text()
    assert f"-part xc{board}-" in Path("out/package.tcl").read_text()
    pointers = ElementTree.parse("out/kernel.xml").iterfind(".//arg[@addressQualifier='1']")
    assert Path("out/link.cfg").read_text().split() == [
        *("kernel_frequency=0:250", "[connectivity]", "nk=arf_kernel:1:arf_kernel_1"),
        *(f"sp=arf_kernel_1.{pointer.get('name')}:{bank}" for pointer in pointers),
    ]


@pytest.mark.parametrize(("board", "first"), [("u55c", "HBM[1]"), ("u250", "DDR[0]")])
def test_each_bank_of_statistics_has_a_bank_of_the_card(arf, monkeypatch, board, first):
    monkeypatch.setenv("PATH", "")
    assert (
        arf(f"build --spec forest.toml --board alveo-{board} --set statistics_banks=4 -o out").exit_code == 0
    )
    banks = re.findall(r"sp=arf_kernel_1.statistics\d:(.*)", Path("out/link.cfg").read_text())
    assert (len({*banks}), banks[0]) == (4, first)


def test_a_board_without_such_memory_refuses_external_statistics(arf):
    result = arf("build --spec forest.toml --board ulx3s-85f --set statistics_banks=1 -o out")
    assert result.exit_code == 1 and "set statistics_banks=0" in result.stderr


@needs_tools
@pytest.mark.parametrize("banks", [0, 2])
def test_the_script_declares_the_descriptions_ports_and_registers_and_then_packages(arf, vitis, banks):
    assert arf([*BUILD, "--set", f"statistics_banks={banks}"]).exit_code == 0
    commands = Path("vivado.log").read_text().splitlines()
    description = ElementTree.parse(Path(FOLDER, "kernel.xml"))
    for port in description.iter("port"):
        assert f"ipx::associate_bus_interfaces|-busif|{port.get('name')}|-clock|ap_clk|<>" in commands
    for argument in description.iter("arg"):
        register = f"<{argument.get('name')}>"
        assert f"set_property|address_offset|{argument.get('offset')}|{register}" in commands
        assert f"set_property|size|{8 * int(argument.get('size'), 16)}|{register}" in commands
        is_pointer = argument.get("addressQualifier") == "1"
        assert (f"ipx::add_register_parameter|ASSOCIATED_BUSIF|{register}" in commands) == is_pointer
    steps = ["create_project", "ipx::package_project", "ipx::check_integrity", "ipx::save_core", "package_xo"]
    assert [name for command in commands if (name := command.split("|")[0]) in steps] == steps


@needs_tools
def test_with_vitis_it_leaves_an_xclbin_only_if_linking_succeeds(arf, vitis, monkeypatch):
    xclbin, flash = Path(FOLDER, "arf.xclbin"), ["flash", FOLDER, "--dry-run"]
    monkeypatch.setenv("VITIS_PLATFORM", platform := "/my platforms/$(a) `b` 'c'.xpfm")
    figures = json.loads(arf(BUILD).stdout)
    assert (figures["bitstream"], figures["command"], figures["clock_mhz"]) == (str(xclbin), None, 200)
    assert f"--platform\n{platform}\n" in Path("v++.log").read_text()
    assert arf(flash).stdout == f"would load {xclbin} into card 0\n"

    monkeypatch.setenv("FAIL", "1")
    Path("vivado.log").unlink()
    assert arf([*BUILD, "--label", "absent"]).exit_code == 1
    assert "of another design" in arf([*BUILD, "--trees", "3"]).stderr
    assert "stays" in arf(BUILD).stderr and arf(flash).exit_code == 0
    xclbin.unlink()  # which has outlasted all three
    failed = arf([*BUILD, "--trees", "3"])
    assert (failed.exit_code, failed.stdout) == (1, "") and "Error: Vitis failed" in failed.stderr
    assert Path("vivado.log").exists() and not xclbin.exists()
    assert "run: make" in arf(flash).stderr


@needs_tools
def test_an_xclbin_made_by_hand_is_neither_overwritten_nor_passed_off_as_a_new_forests(
    arf, vitis, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert json.loads(arf(BUILD).stdout)["bitstream"] is None
    subprocess.run(["make"], cwd=FOLDER, check=True, capture_output=True)
    assert CARDS["alveo-u55c"].platform in Path("v++.log").read_text().split()
    assert arf(["flash", FOLDER, "--dry-run"]).exit_code == 0
    assert "not written by build" in arf([*BUILD, "--trees", "3"]).stderr
    assert "failed or was stopped" in arf(["flash", FOLDER, "--dry-run"]).stderr
