"""From Verilog to a bitstream, with Yosys, nextpnr and the family's packer."""

import json
import logging
import time
from dataclasses import dataclass
from pathlib import Path

from amaranth.build.run import BuildPlan

from arf_boards.families import FAMILIES
from arf_boards.shell.target import NAME, Target
from arf_boards.synthesis.nextpnr import RoutingReport, explain_overflow, report_arguments
from arf_boards.synthesis.yowasp import log_path, run_tool, tool_version
from arf_hdl.cache import cached_directory
from arf_hdl.errors import ArfError

logger = logging.getLogger(__name__)

TOOLS = {"ecp5": ("yosys", "nextpnr-ecp5", "ecppack"), "ice40": ("yosys", "nextpnr-ice40", "icepack")}
_OVERRIDES = {
    "ecp5": {},
    "ice40": {"synth_opts": "-dsp", "script_after_read": "; ".join(FAMILIES["ice40"].preparation)},
}
_MILESTONES = {
    "Info: Device utilisation": "placing",
    "Info: Routing..": "routing",
}


@dataclass(frozen=True)
class Routed:
    """`bitstream` is in the cache. There is none for a design that misses its clock."""

    bitstream: Path | None
    report: RoutingReport
    logs: tuple[Path, ...]


def make_bitstream(target: Target, verilog: str, seed: int = 1) -> Routed:
    """`seed` varies the placement. The same design, tools and seed are built only once."""
    tools = TOOLS[target.board.family]
    versions = [tool_version(tool) for tool in tools]
    plan = target.plan(verilog, verbose=True, **_OVERRIDES[target.board.family])
    commands = {
        tool: arguments for tool, *arguments in json.loads(plan.files[f"{plan.script}.json"])["commands"]
    }
    commands[tools[1]] += report_arguments(seed)

    flow = _Flow(target, plan, commands)
    folder = cached_directory("bitstreams", [plan.digest().hex(), json.dumps(commands), *versions], flow.run)
    if not flow.ran:
        logger.info("this design has been built before, and comes from the cache")
    report = RoutingReport.load(folder, target.board.family)
    bitstream = folder / target.bitstream_name if report.meets(target.pll.clock_mhz) else None
    return Routed(bitstream, report, tuple(log_path(tool, folder) for tool in tools[:2]))


class _Flow:
    """Runs the commands of Amaranth's plan one by one, so that a failure can be told from the next."""

    def __init__(self, target: Target, plan: BuildPlan, commands: dict[str, list[str]]) -> None:
        self._target, self._plan, self._commands = target, plan, commands
        self._start = time.monotonic()
        self.ran = False

    def run(self, folder: Path) -> None:
        self.ran = True
        board = self._target.board
        yosys, nextpnr, packer = TOOLS[board.family]
        self._plan.extract(folder)
        self._say(f"synthesising; the logs grow in {folder}")
        run_tool(yosys, self._commands[yosys], folder)
        try:
            run_tool(nextpnr, self._commands[nextpnr], folder, self._watch)
        except ArfError:
            explain_overflow(log_path(nextpnr, folder), board.name)
            raise
        if RoutingReport.load(folder, board.family).meets(self._target.pll.clock_mhz):
            self._say("writing the bitstream")
            run_tool(packer, self._commands[packer], folder)
        # Netlists of tens of megabytes, and second copies of the logs.
        for suffix in ("json", "config", "asc", "svf", "rpt", "tim"):
            (folder / f"{NAME}.{suffix}").unlink(missing_ok=True)

    def _watch(self, line: str) -> None:
        for start, step in _MILESTONES.items():
            if line.startswith(start):
                self._say(step)

    def _say(self, step: str) -> None:
        logger.info("[%d:%02d] %s", *divmod(time.monotonic() - self._start, 60), step)
