"""From a specification to a Vitis project, and to its xclbin where Vitis is installed."""

import logging
import shutil
import subprocess
import sys
from pathlib import Path

from arf_boards.alveo.kernel import kernel_verilog
from arf_boards.alveo.project import CARDS, PLATFORM_VARIABLE, WORK, XCLBIN, project_files
from arf_boards.boards import Board
from arf_boards.build_folder import BuildFolder, Product
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry
from arf_hdl.spec import Spec
from arf_hdl.state.banks import Banks

logger = logging.getLogger(__name__)

COMMAND = "make"
_TOOLS = (COMMAND, "vivado", "v++")
_CLOCKS_MHZ = range(60, 501)


def card_clock(board: Board, clock_mhz: float | None, baud: int | None) -> int:
    """The clock to ask of Vitis, after refusing what a card cannot do."""
    if baud is not None:
        raise ArfError(f"{board.name} has no UART; leave out --baud")
    clock_mhz = board.clock_mhz if clock_mhz is None else clock_mhz
    if clock_mhz not in _CLOCKS_MHZ:
        raise ArfError(
            f"{board.name} has no clock of {clock_mhz:g} MHz; "
            f"choose a whole number from {_CLOCKS_MHZ[0]} to {_CLOCKS_MHZ[-1]}"
        )
    return int(clock_mhz)


def build_for_card(spec: Spec, board: Board, clock_mhz: int, folder: BuildFolder) -> Product:
    """The product has a `command` if Vitis has still to run."""
    folder.withdraw()
    card, banks = CARDS[board.name], Banks(Geometry(spec))
    if banks.count and banks.bank_bytes > card.bank_bytes:
        raise ArfError(
            f"each bank of statistics needs {banks.bank_bytes >> 20:,} MiB, and {board.name} has "
            f"{card.bank_bytes >> 20:,}; raise statistics_banks, or lower trees or slots"
        )
    files = folder.spec_files(spec)
    folder.require_free(files)
    logger.info("writing the kernel for %s at %d MHz", board.name, clock_mhz)
    files |= project_files(card, clock_mhz, kernel_verilog(spec), banks.count)
    product = Product(board=board.name, clock_mhz=clock_mhz, bitstream=XCLBIN, command=COMMAND)
    folder.claim()
    folder.fill_project(files, product)
    if (folder.path / XCLBIN).exists():
        logger.info("%s is of this design, and stays; delete it to link again", folder.path / XCLBIN)
    elif missing := [tool for tool in _TOOLS if shutil.which(tool) is None]:
        logger.info("%s is not on the PATH, so only the project was written", missing[0])
        return product
    else:
        _run_vitis(folder.path)
    return product.model_copy(update={"command": None})


def _run_vitis(folder: Path) -> None:
    """What it prints is progress, and so goes to standard error."""
    logger.info("running Vitis, which can take hours")
    with subprocess.Popen(
        [COMMAND, "-f", "Makefile"],  # a `makefile` of the user's would go first
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        sys.stderr.writelines(process.stdout or ())
    if process.returncode:
        raise ArfError(
            f"Vitis failed; its logs are in {folder / WORK}.\n"
            f"Set {PLATFORM_VARIABLE} if your platform has another name, or try a lower --clock."
        )
