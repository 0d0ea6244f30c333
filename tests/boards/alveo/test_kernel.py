import re
from random import Random
from xml.etree import ElementTree

import numpy as np
import pytest
from amaranth import Module
from amaranth.lib import data, wiring
from amaranth.sim import Simulator

from arf_boards.alveo.feeder import Feeder
from arf_boards.alveo.interface import BEAT_BYTES, KERNEL, slot_bytes
from arf_boards.alveo.kernel import kernel_key, kernel_verilog
from arf_boards.alveo.project import CARDS, project_files
from arf_fpga import infer_spec
from arf_fpga.backends.xrt.forest import BUFFER_BYTES, XrtForest
from arf_fpga.coding.encoding import Encoder
from arf_fpga.data.opening import open_source
from arf_fpga.evaluation.scheduling import Scheduler
from arf_hdl.samples import Samples
from arf_hdl.spec import configure
from arf_sim.cocotb_runner import run_bench
from arf_sim.rtl import RtlForest
from boards.alveo.iris import assert_same, iris_stream
from boards.link.tiny import SPEC
from sim.core.scenario import drifting_stream, small_spec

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


def share_of_the_cores_throughput(machine, spec, samples):
    """The card's clocks include those of its registers, and of the host's polling and transfers."""
    core = RtlForest(spec)
    with XrtForest(spec, xclbin="arf.xclbin", timeout=10_000) as forest:
        before = machine.card.cycles
        assert_same(forest.process(samples), core.process(samples))
        card_cycles = machine.card.cycles - before
        print(f"core {core.cycles}, kernel {forest.cycles}, card {card_cycles} clocks")
        assert core.cycles < forest.cycles < card_cycles
    return core.cycles / card_cycles


def test_a_memory_latency_of_100_clocks_costs_less_than_a_tenth(machine):
    assert share_of_the_cores_throughput(machine, SPEC, iris_stream(12_000)) >= 0.9


@pytest.mark.slow
def test_nor_more_with_the_large_preset(install):
    spec = infer_spec("agrawal-abrupt-2", preset="large")
    with open_source("agrawal-abrupt-2", seed=spec.learner.seed) as source:
        blocks = [Scheduler().schedule(rows) for rows in Encoder(spec).read(source, 20_000)]
    samples = Samples(*map(np.concatenate, zip(*blocks, strict=True)))
    assert share_of_the_cores_throughput(install(spec, BUFFER_BYTES), spec, samples) >= 0.9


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


@pytest.mark.parametrize("bits", [7, 200, 512, 513, 1100])
@pytest.mark.parametrize("count", [0, 1, 67])
def test_a_feeder_returns_items_of_any_width_that_are_echoed(bits, count):
    widths, layout, random = {"data": bits}, data.StructLayout({"data": bits}), Random(0)
    m = Module()
    m.submodules.feeder = feeder = Feeder((widths, widths), layout, layout)
    wiring.connect(m, feeder.items, feeder.replies)
    buffer = b"".join(random.getrandbits(bits).to_bytes(slot_bytes(widths), "little") for _ in range(count))
    chunks = [buffer[start : start + BEAT_BYTES] for start in range(0, len(buffer), BEAT_BYTES)]
    written = []

    async def drive(ctx):
        beats = [int.from_bytes(chunk.ljust(BEAT_BYTES, b"\xff"), "little") for chunk in chunks]
        ctx.set(feeder.count, count)
        ctx.set(feeder.load, 1)
        await ctx.tick()
        ctx.set(feeder.load, 0)
        assert ctx.get(feeder.length) == len(beats)
        for _ in range(5 * (count + len(beats)) + 100):
            ctx.set(feeder.read.valid, bool(beats) and random.random() < 0.7)
            ctx.set(feeder.read.payload, beats[0] if beats else 0)
            ctx.set(feeder.to_write.ready, random.random() < 0.7)
            if ctx.get(feeder.read.valid) and ctx.get(feeder.read.ready):
                beats.pop(0)
            if ctx.get(feeder.to_write.valid) and ctx.get(feeder.to_write.ready):
                assert not ctx.get(feeder.finished)
                written.append(ctx.get(feeder.to_write.payload).to_bytes(BEAT_BYTES, "little"))
            await ctx.tick()
        assert ctx.get(feeder.finished)

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(drive)
    simulator.run()
    assert written == [chunk.ljust(BEAT_BYTES, b"\0") for chunk in chunks]
