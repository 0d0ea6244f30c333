"""A Vivado project, for the boards that the open tools from pip do not serve."""

from arf_boards.shell.target import NAME, Target

SCRIPT = f"{NAME}.tcl"
COMMAND = f"vivado -mode batch -source {SCRIPT}"

# Left to itself, Vivado writes a bitstream whether or not it meets the clock.
_REQUIRE_TIMING = f"""\
phys_opt_design
report_timing_summary -file {NAME}_timing.rpt
foreach check {{-setup -hold}} {{
    set worst [get_timing_paths $check]
    if {{[get_property SLACK $worst] < 0}} {{
        error "timing is not met on $worst; build with a lower --clock; see {NAME}_timing.rpt"
    }}
}}"""
_NO_OLD_BITSTREAM = f"file delete {NAME}.bit {NAME}.bin"


def project_files(target: Target, verilog: str) -> dict[str, bytes]:
    """The sources, the constraints and `SCRIPT`, which names them relative to its own folder."""
    plan = target.plan(verilog, script_after_read=_NO_OLD_BITSTREAM, script_after_route=_REQUIRE_TIMING)
    return {
        name: content.encode() if isinstance(content, str) else content
        for name, content in plan.files.items()
        if not name.startswith(plan.script) and name != f"{NAME}.debug.v"
    }
