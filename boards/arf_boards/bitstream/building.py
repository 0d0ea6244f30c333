"""From a specification to a folder that `flash` can program a board from."""

import logging
from pathlib import Path

from arf_boards.bitstream import vivado
from arf_boards.bitstream.open_tools import TOOLS, make_bitstream
from arf_boards.build_folder import BuildFolder, Product
from arf_boards.shell.target import Target
from arf_boards.synthesis.yowasp import log_path, tool_version
from arf_hdl.errors import ArfError
from arf_hdl.spec import Spec

logger = logging.getLogger(__name__)


def build(spec: Spec, target: Target, folder: BuildFolder, placement_seed: int = 1) -> Product:
    """A bitstream that meets its clock, or a Vivado project; and the specification beside it."""
    folder.withdraw()
    files = folder.spec_files(spec)
    tools = TOOLS.get(target.board.family, ())
    # What can be refused is refused before the minutes of work.
    for tool in tools:
        tool_version(tool)
    outputs = [target.bitstream_name, *(log_path(tool, Path()).name for tool in tools[:2])] if tools else []
    folder.require_free([*files, *outputs])
    logger.info("writing the Verilog for %s at %.2f MHz", target.board.name, target.pll.clock_mhz)
    verilog = target.verilog(spec)
    folder.claim()

    product = _describe(target)
    if not tools:
        product.command = vivado.COMMAND
        folder.fill_project(files | vivado.project_files(target, verilog), product)
        return product

    routed = make_bitstream(target, verilog, placement_seed)
    report = routed.report
    files |= {log.name: log.read_bytes() for log in routed.logs}
    if routed.bitstream is None:
        folder.fill(files, None)
        start, end = report.slowest_path
        raise ArfError(
            f"timing is not met: {report.fmax_mhz:.2f} MHz of {target.pll.clock_mhz:.2f}, "
            f"on the path from {start} to {end}.\n"
            f"Try --clock {int(report.fmax_mhz * 0.95)}, or another --placement-seed. "
            f"see {folder.path / routed.logs[-1].name}"
        )
    product.fmax_mhz, product.used, product.available = report.fmax_mhz, report.used, report.available
    folder.fill(files | {target.bitstream_name: routed.bitstream.read_bytes()}, product)
    return product


def _describe(target: Target) -> Product:
    return Product(
        board=target.board.name,
        loader=target.kit.loader,
        flash_only=target.kit.flash_only,
        baud=target.kit.baud,
        clock_mhz=target.pll.clock_mhz,
        bitstream=target.bitstream_name,
    )
