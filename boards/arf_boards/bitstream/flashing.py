"""Programs a board through openFPGALoader."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence

from arf_boards.build_folder import BuildFolder
from arf_hdl.errors import ArfError

# On an iCE40, the loader says this and then exits as if all were well.
_FAILURE = re.compile(r"\b(Fail|FAIL)$")


def flash_command(
    folder: BuildFolder, *, persistent: bool = False, loader: str | None = None, extra: Sequence[str] = ()
) -> list[str]:
    """`loader` replaces openFPGALoader's name for the board, and `extra` are more of its options."""
    product = folder.product()
    if product.flash_only and not persistent:
        raise ArfError(f"{product.board} loads only from its flash; add --persistent to overwrite that")
    loader = loader or product.loader
    if loader is None and not extra:
        raise ArfError(
            f"openFPGALoader's name for {product.board} is not known; "
            "choose one from `openFPGALoader --list-boards`, and give it with --loader"
        )
    return [
        os.environ.get("OPENFPGALOADER") or "openFPGALoader",  # the variable that amaranth-boards reads
        *(["--board", loader] if loader else []),
        *(["--write-flash", "--verify"] if persistent else ["--write-sram"]),
        *extra,
        str((folder.path / product.bitstream).absolute()),  # so that no folder's name reads as an option
    ]


def run_loader(command: list[str]) -> None:
    """What it prints is progress, and so goes to standard error."""
    if shutil.which(command[0]) is None:
        raise ArfError(
            f"{command[0]} is not installed; get it with `apt install openfpgaloader` or "
            "`brew install openfpgaloader`, or set OPENFPGALOADER to its path"
        )
    failed = False
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
    ) as process:
        for line in process.stdout or ():
            sys.stderr.write(line)
            failed |= bool(_FAILURE.search(line))
    if process.returncode < 0:
        raise ArfError(f"openFPGALoader was killed by signal {-process.returncode}; flash the board again")
    if process.returncode or failed:
        raise ArfError(
            "openFPGALoader failed; check the cable, "
            "that no program has the board's port open, and that you may use USB devices (udev rules)"
        )
