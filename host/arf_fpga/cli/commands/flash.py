"""`arf-fpga flash`: programs a board, or loads an Alveo card."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arf_fpga.cli.options import FOLDER, json_option
from arf_fpga.cli.output import print_json
from arf_fpga.cli.sections import command, option

if TYPE_CHECKING:
    from arf_boards.build_folder import Product


@command
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.argument("extra", metavar="[-- LOADER_OPTIONS]", nargs=-1)
@option("--persistent", is_flag=True, help="Write the board's flash, which outlasts a power cut.")
@option("--dry-run", is_flag=True, help="Print the command, and do not run it.")
@option("--loader", metavar="NAME", help="openFPGALoader's name for the board, such as ecpix5_r03.")
@option("--device", metavar="CARD", help="An Alveo card's number or PCIe address; default: 0.")
@json_option
def flash(
    folder: Path,
    extra: tuple[str, ...],
    persistent: bool,
    dry_run: bool,
    loader: str | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Program a board with what `build` left in DIR.

    It runs openFPGALoader, which gets any LOADER_OPTIONS, or uses XRT for an Alveo card.
    """
    from arf_boards.alveo.project import CARDS
    from arf_boards.bitstream.flashing import flash_command, run_loader
    from arf_boards.build_folder import BuildFolder

    built = BuildFolder(folder)
    product = built.product()
    if product.board in CARDS:
        if persistent or loader or extra:
            raise click.UsageError("XRT loads an Alveo card; leave out --persistent and the loader's options")
        _flash_card(folder, product, device, dry_run=dry_run, as_json=as_json)
        return
    if device:
        raise click.UsageError(
            "--device names an Alveo card; choose a board with the loader's options after --"
        )
    call = flash_command(built, persistent=persistent, loader=loader, extra=extra)
    if not dry_run:
        run_loader(call)
    if as_json:
        print_json({"command": call, "programmed": not dry_run})
    elif dry_run:
        click.echo(shlex.join(call))
    else:
        options = shlex.join(["--spec", str(folder / product.spec), "--baud", str(product.baud)])
        click.echo(f"next: arf-fpga run DATA --backend serial --port PORT {options}")


def _flash_card(folder: Path, product: Product, device: str | None, *, dry_run: bool, as_json: bool) -> None:
    """Loads the xclbin, and has the kernel confirm that it holds the folder's forest."""
    from arf_fpga.backends.xrt.forest import XrtForest
    from arf_fpga.backends.xrt.runtime import card_number_or_address
    from arf_hdl.spec import Spec

    xclbin, spec = folder / product.bitstream, folder / product.spec
    card = card_number_or_address(device or 0)
    if not dry_run:
        XrtForest(Spec.load(spec), xclbin=xclbin, device=card).close()
    if as_json:
        print_json({"command": None, "programmed": not dry_run})
    elif dry_run:
        click.echo(f"would load {xclbin} into card {card}")
    else:
        options = ["--xclbin", str(xclbin), "--spec", str(spec), *(["--device", device] if device else [])]
        click.echo(f"next: arf-fpga run DATA --backend xrt {shlex.join(options)}")
