import re
from xml.etree import ElementTree

import numpy as np
import pytest

from arf_boards.alveo.interface import KERNEL
from arf_boards.alveo.kernel import kernel_verilog
from arf_boards.alveo.project import CARDS, project_files
from arf_hdl.spec import configure
from arf_sim.cocotb_runner import run_bench
from boards.alveo.keys import kernel_key
from sim.core.scenario import drifting_stream, small_spec
from tiny_forest import SPEC
from tiny_irises import iris_stream

# The signals that Vitis needs to see an interface, and which way each goes from a master
LITE = {"output": "awaddr awvalid wdata wstrb wvalid bready araddr arvalid rready"}
LITE["input"] = "awready wready bresp bvalid arready rdata rresp rvalid"
FULL = {"output": "awid awlen awsize awburst awcache awprot wlast arid arlen arsize arburst arcache arprot"}
FULL["input"] = "bid rid rlast"


def bench(folder, spec, samples, simulator, module="boards.alveo.kernel_bench", **env):
    spec.save(folder / "forest.toml")
    np.savez(folder / "samples.npz", **samples._asdict())
    run_bench(
        kernel_key(spec),
        lambda: kernel_verilog(spec),
        top=KERNEL,
        simulator=simulator,
        test_module=module,
        env={"SPEC_FILE": str(folder / "forest.toml"), "SAMPLES_FILE": str(folder / "samples.npz"), **env},
    )


def test_the_kernel_under_cocotbext_axi(tmp_path):
    bench(tmp_path, SPEC, iris_stream(2000), "verilator")


def test_external_statistics_under_cocotbext_axi(tmp_path):
    spec = small_spec(trees=6, slots=16, leaves=32, level_nodes=16, depth=4, statistics_banks=2)
    bench(tmp_path, spec, drifting_stream(700), "verilator", module="boards.alveo.banks_bench")


@pytest.mark.slow
def test_no_output_is_unknown_on_icarus(tmp_path):
    bench(tmp_path, SPEC, iris_stream(2000), "icarus", COCOTB_TEST_FILTER="faults")


@pytest.mark.parametrize("banks", [0, 2])
def test_the_description_names_every_port_of_the_verilog_at_its_width(banks):
    verilog = kernel_verilog(configure(SPEC, statistics_banks=banks))
    top = re.search(rf"^module {KERNEL}\(.*?^endmodule", verilog, re.MULTILINE | re.DOTALL)[0]
    declarations = re.findall(r"^ *(input|output) (?:\[(\d+):0\] )?(\w+);", top, re.MULTILINE)
    widths = {name: int(high or 0) + 1 for _, high, name in declarations}
    expected = {"ap_clk": "input", "ap_rst_n": "input", "interrupt": "output"}
    ports = list(
        ElementTree.fromstring(project_files(CARDS["alveo-u55c"], 200, "", banks)["kernel.xml"]).iter("port")
    )
    for port in ports:
        name, is_master = port.get("name"), port.get("mode") == "master"
        for direction, reverse in (("input", "output"), ("output", "input")):
            signals = f"{LITE[direction]} {FULL[direction]}" if is_master else LITE[reverse]
            expected |= {f"{name}_{signal}": direction for signal in signals.split()}
        assert widths[f"{name}_rdata"] == widths[f"{name}_wdata"] == int(port.get("dataWidth"))
        assert (
            widths[f"{name}_araddr"]
            == widths[f"{name}_awaddr"]
            == (int(port.get("range"), 16) - 1).bit_length()
        )
    assert {name: direction for direction, _, name in declarations} == expected


def test_a_compact_core_is_refused(refused):
    assert "cannot hold a compact core" in refused(
        "build data.csv --board alveo-u55c --set queue=1 --set background=false -o out"
    )
