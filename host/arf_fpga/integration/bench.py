"""`NAME_bench.v`, a self-checking bench in Verilog-2005, and the vectors that it reads."""

import numpy as np
from numpy.typing import NDArray

from arf_fpga.integration.vectors import Vectors
from arf_hdl.bitfields import pack_fields
from arf_hdl.control_registers import ADDRESS_BITS, Register, Status, identity_registers
from arf_hdl.export.verilog import to_verilog
from arf_hdl.gateware.core import reset_clocks
from arf_hdl.gateware.external.interface import memory_ports
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.spec import Spec
from arf_hdl.state.layout import StateLayout
from arf_hdl.wire import Beats, beat_bytes, flat
from arf_sim.memory import LATENCY, SlowMemory

_PACKET = 7  # samples from one `tlast` to the next
_PATIENCE = 20_000  # clocks without a transfer, beyond those of a reset
_CHECKED_REGIONS, _CHECKED_WORDS = ("clock", "growth", "standing", "generators"), 8


def bench_files(spec: Spec, name: str, vectors: Vectors) -> dict[str, str]:
    layouts = Layouts(spec)
    wire, predicts = layouts.wire, vectors.samples.predicts
    last = np.arange(len(predicts)) % _PACKET == _PACKET - 1
    fields: list[NDArray[np.integer]] = [
        vectors.results.classes,
        vectors.tags[predicts],
        *vectors.results.scores.T,
    ]
    results = pack_fields(fields, flat(wire.result), beat_bytes(wire.result))
    return {
        f"{name}_bench.v": _bench(layouts, name, vectors),
        f"{name}_samples.hex": _hex_lines(wire.pack_samples(vectors.samples, vectors.tags), last),
        f"{name}_results.hex": _hex_lines(results, last[predicts]),
    }


def _hex_lines(beats: Beats, last: NDArray[np.bool_]) -> str:
    """The first digit's high bit tells a vector from a word that no file has filled."""
    lines = (
        f"{8 + end:x}_{beat[::-1].tobytes().hex()}" for beat, end in zip(beats, last.tolist(), strict=True)
    )
    return "// A beat to a line: 8 plus tlast, and then tdata.\n" + "\n".join(lines)


def _call(task: str, register: Register, value: int) -> str:
    return f"    {task}({ADDRESS_BITS}'h{register:02x}, 32'h{value:08x});  // {register.name}"


def _register_checks(spec: Spec, layout: StateLayout, vectors: Vectors) -> str:
    expected = identity_registers(spec) | {
        Register.STATUS: Status.READY,
        Register.SAMPLES: len(vectors.tags),
        Register.RESULTS: len(vectors.results.classes),
    }
    lines = [_call("expect_register", register, value) for register, value in expected.items()]
    state = layout.split(vectors.final_state)
    for region in _CHECKED_REGIONS:
        lines += [f"    // The start of the region {region}."]
        lines += [_call("write_register", Register.STATE_REGION, layout.number(region))]
        for register in (Register.STATE_MEMBER, Register.STATE_ROW, Register.STATE_WORD):
            lines += [_call("write_register", register, 0)]
        lines += [_call("expect_register", Register.STATE_DATA, w) for w in state[region][:_CHECKED_WORDS]]
    return "\n".join(lines)


def _external_memory(layouts: Layouts, name: str) -> tuple[str, str, str]:
    """Its instance, the core's connections to it, and its module."""
    if not layouts.external:
        return "", "", ""
    ports = memory_ports(layouts.banks.count)
    wires = "".join(f"  wire [{member.shape - 1}:0] {port};\n" for port, member in ports.items())
    joints = "".join(f",\n    .{port}({port})" for port in ports)
    module = to_verilog(SlowMemory(layouts.banks), f"{name}_bench_memory")
    return (
        f"{wires}  {name}_bench_memory memory (\n    .clk(aclk), .rst(!aresetn){joints}\n  );\n\n",
        joints,
        f"\n// Answers after {LATENCY} clocks.\n{module}",
    )


def _bench(layouts: Layouts, name: str, vectors: Vectors) -> str:
    wire = layouts.wire
    memory, memory_joints, memory_module = _external_memory(layouts, name)
    return f"""\
// Checks {name}_axi, and the {name}_core inside it, against vectors from the golden model. It sends samples
// and takes results with stalls, and then reads the registers and some of the state. It prints PASS, or ends
// with $fatal at the first difference. Run it in the folder of the .hex files.
module {name}_bench;
  parameter FINISH = 1;  // with 0 it only sets `done`, so that several benches can run side by side
  parameter SAMPLES_FILE = "{name}_samples.hex";
  parameter RESULTS_FILE = "{name}_results.hex";

  localparam SAMPLES = {len(vectors.tags)}, SAMPLE_BITS = {8 * beat_bytes(wire.sample)};
  localparam RESULTS = {len(vectors.results.classes)}, RESULT_BITS = {8 * beat_bytes(wire.result)};
  localparam PATIENCE = {reset_clocks(layouts) + _PATIENCE};

  reg [SAMPLE_BITS+3:0] samples [0:SAMPLES-1];
  reg [RESULT_BITS+3:0] results [0:RESULTS-1];
  integer sent = 0, received = 0, quiet = 0, reset_clocks = 0, latency = 0, n;
  reg aclk = 0, aresetn = 0, done = 0;
  reg [15:0] noise = 16'hace1;

  reg s_valid = 0, m_ready = 1;
  wire s_ready, m_valid, m_last;
  wire [SAMPLE_BITS+3:0] offered = samples[sent < SAMPLES ? sent : 0];
  wire [RESULT_BITS-1:0] m_data;
  wire taken = s_valid && s_ready, given = m_valid && m_ready;

  reg [{ADDRESS_BITS - 1}:0] address = 0;
  reg [31:0] wdata = 0;
  reg awvalid = 0, wvalid = 0, arvalid = 0;
  wire awready, wready, bvalid, arready, rvalid;
  wire [1:0] bresp, rresp;
  wire [31:0] rdata;

{memory}  {name}_axi dut (
    .aclk(aclk), .aresetn(aresetn),
    .s_axis_tdata(offered[SAMPLE_BITS-1:0]), .s_axis_tlast(offered[SAMPLE_BITS]),
    .s_axis_tvalid(s_valid), .s_axis_tready(s_ready),
    .m_axis_tdata(m_data), .m_axis_tlast(m_last), .m_axis_tvalid(m_valid), .m_axis_tready(m_ready),
    .s_axi_awaddr(address), .s_axi_awvalid(awvalid), .s_axi_awready(awready),
    .s_axi_wdata(wdata), .s_axi_wstrb(4'hf), .s_axi_wvalid(wvalid), .s_axi_wready(wready),
    .s_axi_bresp(bresp), .s_axi_bvalid(bvalid), .s_axi_bready(1'b1),
    .s_axi_araddr(address), .s_axi_arvalid(arvalid), .s_axi_arready(arready),
    .s_axi_rdata(rdata), .s_axi_rresp(rresp), .s_axi_rvalid(rvalid), .s_axi_rready(1'b1){memory_joints}
  );

  always #5 aclk = !aclk;

  // The first sample goes alone, to time an idle core.
  always @(posedge aclk) if (aresetn && !done) begin
    noise <= {{noise[14:0], noise[15] ^ noise[13] ^ noise[12] ^ noise[10]}};
    if (taken) sent <= sent + 1;
    if (!s_valid || s_ready)
      s_valid <= received == 0 ? sent == 0 && !taken : sent + (taken ? 1 : 0) < SAMPLES && noise[1:0] != 0;
    m_ready <= received == 0 || noise[9:8] != 0;
    if (sent == 0 && !s_ready) reset_clocks <= reset_clocks + 1;
    if (sent != 0 && received == 0) latency <= latency + 1;

    if (^{{s_ready, m_valid}} === 1'bx) $fatal(1, "FAIL {name}_bench: a handshake is unknown");
    if (given) begin
      if (received == RESULTS) $fatal(1, "FAIL {name}_bench: more than %0d results", RESULTS);
      if ({{3'b100, m_last, m_data}} !== results[received])
        $fatal(1, "FAIL {name}_bench: result %0d is %h, not %h",
               received, {{3'b100, m_last, m_data}}, results[received]);
      received <= received + 1;
    end
    quiet <= taken || given || bvalid || rvalid ? 0 : quiet + 1;
    if (quiet == PATIENCE)
      $fatal(1, "FAIL {name}_bench: stuck after %0d samples, %0d results", sent, received);
  end

  // These tasks act on falling edges, where every signal is steady.
  task write_register(input [{ADDRESS_BITS - 1}:0] offset, input [31:0] value);
    reg address_taken, data_taken;
    begin
      @(negedge aclk);
      address = offset; wdata = value; awvalid = 1; wvalid = 1;
      while (bvalid !== 1'b1) begin
        address_taken = awready; data_taken = wready;
        @(negedge aclk);
        if (address_taken) awvalid = 0;
        if (data_taken) wvalid = 0;
      end
      if (bresp !== 2'b00) $fatal(1, "FAIL {name}_bench: writing register %h was refused", offset);
    end
  endtask

  task expect_register(input [{ADDRESS_BITS - 1}:0] offset, input [31:0] value);
    begin
      @(negedge aclk);
      address = offset; arvalid = 1;
      while (arready !== 1'b1) @(negedge aclk);
      @(negedge aclk);
      arvalid = 0;
      while (rvalid !== 1'b1) @(negedge aclk);
      if (rresp !== 2'b00 || rdata !== value)
        $fatal(1, "FAIL {name}_bench: register %h is %h, not %h", offset, rdata, value);
    end
  endtask

  initial begin
    $readmemh(SAMPLES_FILE, samples);
    $readmemh(RESULTS_FILE, results);
    for (n = 0; n < SAMPLES; n = n + 1)
      if (samples[n][SAMPLE_BITS+3] !== 1'b1 || n < RESULTS && results[n][RESULT_BITS+3] !== 1'b1)
        $fatal(1, "FAIL {name}_bench: vector %0d is missing; run in the folder of the .hex files", n);
    repeat (2) @(negedge aclk);
    aresetn = 1;
    while (sent != SAMPLES || received != RESULTS) @(negedge aclk);

{_register_checks(layouts.geometry.spec, layouts.state, vectors)}

    $display("PASS {name}_bench: %0d samples, %0d results, reset %0d clocks, latency %0d clocks",
             sent, received, reset_clocks, latency);
    done = 1;
    if (FINISH != 0) $finish;
  end
endmodule
{memory_module}"""
