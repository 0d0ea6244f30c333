"""The plain Verilog bench, run as a designer would run it."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from arf_sim.tools import ICARUS, VERILATOR, find_simulator
from host.integration.cores import run

BOTH = """
module both;
  pump_bench #(.FINISH(0)) pump ();
  Valve_bench #(.FINISH(0)) valve ();
  initial begin
    wait (pump.done && valve.done);
    $finish;
  end
endmodule
"""


def fusesoc(simulator, target, name, core_folder, folder):
    program = Path(sys.executable).with_name("fusesoc")
    (folder / "fusesoc.conf").write_text(f"[main]\ncache_root = {folder / 'cache'}\n")
    command = [program, "--config", "fusesoc.conf", "--cores-root", core_folder, "run", "--work-root", "work"]
    return run(simulator, [*command, "--target", target, f"arf-fpga:forest:{name}"], folder)


def flip_a_bit(file, vector):
    lines = file.read_text().splitlines()
    line = lines[1 + vector]
    lines[1 + vector] = f"{line[:-1]}{int(line[-1], 16) ^ 1:x}"
    file.write_text("\n".join(lines) + "\n")


def test_two_cores_pass_in_one_design_and_keep_to_their_datasheets(pump, valve, tmp_path):
    for folder in (pump, valve):
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "both.v").write_text(BOTH)
    icarus = find_simulator(ICARUS)
    assert run(icarus, ["iverilog", "-g2005", "-o", "both", *tmp_path.glob("*.v")], tmp_path) == (0, "")
    status, output = run(icarus, ["vvp", "-n", "both"], tmp_path)
    assert status == 0, output
    for name in ("pump", "Valve"):
        reset, latency = re.search(rf"PASS {name}_bench: .*reset (\d+) .*latency (\d+)", output).groups()
        datasheet = (tmp_path / f"{name}_ports.md").read_text(encoding="utf-8")
        assert f"a result {latency} clocks after" in datasheet
        assert int(re.search(r"for about (\d+) clocks", datasheet)[1]) == pytest.approx(int(reset), abs=4)


@pytest.mark.parametrize(
    ("requirement", "target", "name", "program"),
    [
        (ICARUS, "sim", "pump", ["vvp", "-n", "arf-fpga_forest_pump_*[0-9]"]),
        (VERILATOR, "sim_verilator", "Valve", ["VValve_bench"]),
    ],
    ids=["icarus", "verilator"],
)
def test_fusesoc_runs_the_bench_which_fails_on_a_wrong_vector(
    requirement, target, name, program, request, tmp_path
):
    simulator, core, work = (
        find_simulator(requirement),
        request.getfixturevalue(name.lower()),
        tmp_path / "work",
    )
    status, output = fusesoc(simulator, target, name, core, tmp_path)
    assert status == 0 and f"PASS {name}_bench: 300 samples" in output, output

    def fails_with(message):
        status, output = run(simulator, [*program[:-1], *work.glob(program[-1])], work)
        return status != 0 and f"FAIL {name}_bench: {message}" in output and "PASS" not in output

    flip_a_bit(work / f"{name}_results.hex", 40)
    assert fails_with("result 40 is")
    if requirement is VERILATOR:  # Icarus would take seconds to give up
        flip_a_bit(work / f"{name}_samples.hex", 0)  # it no longer asks for a result
        assert fails_with("stuck after 1 samples, 0 results")
    (work / f"{name}_samples.hex").write_text("")
    assert fails_with("vector 0 is missing")
