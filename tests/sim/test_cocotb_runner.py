import re
import shutil
from pathlib import Path

import pytest

from arf_hdl.errors import ArfError
from arf_sim.cocotb_runner import run_bench

REGISTER = """
module register(clk, value, successor);
  input clk;
  input [7:0] value;
  output [7:0] successor;
  reg [7:0] memory [0:1];
  always @(posedge clk) memory[value[0]] <= value + 1;
  assign successor = memory[1];
endmodule
"""
on_both_simulators = pytest.mark.parametrize("simulator", ["verilator", "icarus"])


@pytest.fixture(autouse=True)
def bench_on_path(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.chdir(tmp_path)


def run(simulator, *, verilog=REGISTER, test_module="register_bench", expected=42, waves=None):
    run_bench(
        verilog,
        lambda: verilog,
        top="register",
        simulator=simulator,
        test_module=test_module,
        env={"EXPECTED": str(expected)},
        waves=waves,
    )


def log_named_by(failure):
    log = Path(re.search(r"see (.*)", str(failure.value))[1])
    text = log.read_text()
    shutil.rmtree(log.parent)
    return text


@on_both_simulators
def test_a_passing_bench_prints_nothing_and_leaves_nothing(simulator, tmp_path, capfd):
    run(simulator)
    assert capfd.readouterr().out == ""
    assert list(tmp_path.iterdir()) == []


@on_both_simulators
def test_a_failing_bench_names_its_reason_and_log_and_still_writes_waves(simulator):
    waves = Path("new/waves.fst")
    with pytest.raises(ArfError, match="adds_one failed: wrong successor") as failure:
        run(simulator, expected=7, waves=waves)
    assert "chatter" in log_named_by(failure)
    fst_header_block = b"\0" + (329).to_bytes(8, "big")
    assert waves.read_bytes().startswith(fst_header_block)


@on_both_simulators
def test_a_failed_build_names_its_log(simulator):
    with pytest.raises(ArfError, match="failed with status") as failure:
        run(simulator, verilog=REGISTER.replace("assign", "assign ="))
    assert "syntax error" in log_named_by(failure)


def test_a_missing_test_module_is_a_failure():
    with pytest.raises(ArfError) as failure:
        run("icarus", test_module="absent_bench")
    assert "absent_bench" in log_named_by(failure)


def test_an_unknown_simulator_is_refused():
    with pytest.raises(ArfError, match="verilator or icarus"):
        run("spice")
