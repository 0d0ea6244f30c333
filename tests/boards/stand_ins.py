"""Stand-ins for a forest's Verilog, and for the tools that need a board or a licence."""

import sys
from pathlib import Path

# Has the ports of a forest and its link, and builds in seconds. Its product is too slow for 300 MHz.
STAND_IN = """
module arf_serial(input clk, rst, rx, output reg tx, output [4:0] status);
  reg [7:0] heard, product;
  always @(posedge clk) begin
    heard <= rst ? 0 : {heard, rx};
    product <= heard * product + rx;
    tx <= ^product;
  end
  assign status = heard;
endmodule
"""

# Stands in for openFPGALoader.
LOADER = f"""#!{sys.executable}
import json, os, sys
json.dump(sys.argv[1:], open("arguments.json", "w"))
print("Loading: 100%")
print(os.environ.get("SAYS", "Done"))
sys.exit(int(os.environ.get("STATUS", 0)))
"""

# These show only that the scripts are sound, agree with each other, and do things in the right order.
VIVADO = """#!/usr/bin/env tclsh
set record [open ../vivado.log w]
proc unknown {args} { puts $::record [join $args |]; return <[lindex $args 1]> }
proc add_files {args} { close [open [lindex $args end]] }
proc package_xo {args} {
    unknown package_xo {*}$args
    file copy [dict get $args -kernel_xml] [dict get $args -xo_path]
}
source [lindex $argv end]
"""
VPP = """#!/bin/sh
printf '%s\\n' "$@" > ../v++.log
while [ "$1" != --output ]; do shift; done
cp "$3" "$2" && [ -z "$FAIL" ]
"""


def write_program(path, text):
    Path(path).write_text(text)
    Path(path).chmod(0o755)
