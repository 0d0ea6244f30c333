"""`arf-fpga build`: a bitstream, or a vendor's project."""

from __future__ import annotations

import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arf_boards.boards import DEFAULT_BOARD, choose_board
from arf_boards.resources import TITLES
from arf_fpga.cli.options import folder_option, shared_options
from arf_fpga.cli.output import print_json, print_table
from arf_fpga.cli.sections import command, option

if TYPE_CHECKING:
    from arf_boards.build_folder import Product


@command
@folder_option
@option("--platform", metavar="FILE.py:CLASS", help="Your own Amaranth platform; MODULE:CLASS names one too.")
@option("--clock", metavar="MHZ", type=float, help="The forest's clock; default: the board's.")
@option("--baud", metavar="RATE", type=click.IntRange(min=1), help="The UART's rate; default: the board's.")
@option(
    "--placement-seed",
    metavar="N",
    type=click.IntRange(1, 2**31 - 1),
    default=1,
    help="Another placement may meet a clock that one just misses.",
)
@shared_options
def build(
    output: Path,
    platform: str | None,
    clock: float | None,
    baud: int | None,
    placement_seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Build a bitstream, or a Vivado or Vitis project.

    The forest is that for DATA, or --spec. Without --board or --platform, the board is ulx3s-85f.
    """
    from arf_boards.alveo.building import build_for_card, card_clock
    from arf_boards.alveo.project import CARDS
    from arf_boards.bitstream import building
    from arf_boards.build_folder import BuildFolder
    from arf_boards.shell.platforms import board_of_platform
    from arf_boards.shell.target import Target
    from arf_fpga.request import Request

    folder = BuildFolder(output)
    folder.withdraw()  # first, since even a misspelt DATA must not leave the last forest to `flash`
    if platform and options["board"]:
        raise click.UsageError("--platform takes the place of --board; give one of them")
    own_board = board_of_platform(platform) if platform else None
    options |= {"family": own_board.family} if own_board else {"board": options["board"] or DEFAULT_BOARD}
    request = Request(**options)
    board = own_board or choose_board(request.board)
    if board.name in CARDS:
        make = partial(build_for_card, board=board, clock_mhz=card_clock(board, clock, baud))
    else:
        make = partial(building.build, target=Target.of(board, clock, baud), placement_seed=placement_seed)
    spec = request.spec()
    for name in folder.spec_files(spec):
        request.protect_inputs(output / name)
    product = make(spec, folder=folder)
    if as_json:
        print_json(_figures(product, output))
    else:
        print_table(_rows(product, output))


def _figures(product: Product, folder: Path) -> dict[str, Any]:
    return {
        "board": product.board,
        "bitstream": None if product.command else str(folder / product.bitstream),
        "spec": str(folder / product.spec),
        "command": product.command,
        "clock_mhz": product.clock_mhz,
        "fmax_mhz": product.fmax_mhz,
        "baud": product.baud,
        **{kind: product.used.get(kind) for kind in ("lut", "ff", "bram", "dsp")},
    }


def _rows(product: Product, folder: Path) -> list[tuple[str, str]]:
    rows = [("board", product.board), ("clock", f"{product.clock_mhz:.2f} MHz")]
    if product.fmax_mhz:
        rows.append(("fastest clock", f"{product.fmax_mhz:.2f} MHz"))
    for kind, used in product.used.items():
        rows.append((TITLES[kind], f"{used:,} of {product.available[kind]:,}"))
    if product.baud:
        rows.append(("UART", f"{product.baud:,} baud"))
    rows.append(("specification", str(folder / product.spec)))
    if product.command:
        project = "Vivado project" if product.baud else "Vitis project"
        return [*rows, (project, str(folder)), ("next, in that folder", product.command)]
    flash = ["arf-fpga", "flash", str(folder), *["--persistent"] * product.flash_only]
    return [*rows, ("bitstream", str(folder / product.bitstream)), ("next", shlex.join(flash))]
