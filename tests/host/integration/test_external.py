"""The files of a core whose statistics are external."""

import re
from hashlib import sha256

import pytest

from arf_sim.cocotb_runner import run_bench
from arf_sim.tools import ICARUS, find_simulator
from host.integration.cores import EXTERNAL, generate, run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("external")
    EXTERNAL.save(folder / "given.toml")
    result = generate("--spec", folder / "given.toml", "-o", folder)
    assert result.exit_code == 0, result.stderr
    return folder


def test_the_bench_brings_its_own_memory_and_the_datasheet_lists_the_ports(folder):
    icarus, datasheet = find_simulator(ICARUS), (folder / "arf_ports.md").read_text(encoding="utf-8")
    assert run(icarus, ["iverilog", "-g2005", "-o", "bench", *folder.glob("*.v")], folder) == (0, "")
    status, output = run(icarus, ["vvp", "-n", "bench"], folder)
    assert status == 0 and "PASS arf_bench" in output, output
    top = re.search(
        r"^module arf_core\((.*?)\);", (folder / "arf_core.v").read_text(), re.MULTILINE | re.DOTALL
    )
    assert {*re.findall(r"\w+", top[1])} <= {*re.findall(r"^\| `(\w+)`", datasheet, re.MULTILINE)}


def test_a_reset_through_the_registers_cuts_no_transaction_short(folder):
    verilog = (folder / "arf_core.v").read_text() + (folder / "arf_axi.v").read_text()
    key = sha256(verilog.encode()).hexdigest()
    run_bench(
        key,
        lambda: verilog,
        top="arf_axi",
        simulator="icarus",
        test_module="host.integration.banks_bench",
        env={},
    )
