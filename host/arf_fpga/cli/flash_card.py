"""What `flash` does for an Alveo card."""

import shlex
from pathlib import Path

import click

from arf_boards.bitstream.build_folder import Product
from arf_fpga.backends.xrt.forest import XrtForest
from arf_fpga.backends.xrt.runtime import card_number_or_address
from arf_fpga.cli.output import print_json
from arf_hdl.spec import Spec


def flash_card(folder: Path, product: Product, device: str | None, *, dry_run: bool, as_json: bool) -> None:
    """Loads the xclbin, and has the kernel confirm that it holds the folder's forest."""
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
