"""`NAME.core`, which describes the generated files to FuseSoC."""

from importlib import metadata


def fusesoc_core(name: str) -> str:
    version = ".".join(metadata.version("arf-fpga").split(".")[:3])
    return f"""\
CAPI=2:
name: "arf-fpga:forest:{name}:{version}"
description: An Adaptive Random Forest that predicts and learns. See {name}_ports.md.

filesets:
  rtl:
    file_type: verilogSource-2005
    files: [{name}_core.v, {name}_axi.v]
  bench:
    files:
      - {name}_bench.v: {{file_type: verilogSource-2005}}
      - {name}_samples.hex: {{file_type: user, copyto: {name}_samples.hex}}
      - {name}_results.hex: {{file_type: user, copyto: {name}_results.hex}}

targets:
  default:
    filesets: [rtl]
    toplevel: {name}_axi

  sim:
    description: The self-checking bench, on Icarus Verilog
    filesets: [rtl, bench]
    toplevel: {name}_bench
    flow: sim
    flow_options:
      tool: icarus
      iverilog_options: [-g2005]

  sim_verilator:
    description: The self-checking bench, on Verilator
    filesets: [rtl, bench]
    toplevel: {name}_bench
    flow: sim
    flow_options:
      tool: verilator
      # Yosys writes implicit widenings, overlapping cases, and unused ports of no width.
      verilator_options: [--main, --timing, -Wno-lint]
      # The run is short, so optimising it would not pay.
      make_options: [OPT_FAST=-O0, OPT_GLOBAL=-O0, VM_PARALLEL_BUILDS=0]
"""
