"""The command line of `generate`."""

from pathlib import Path
from typing import Any

import click

from arf_fpga.cli.commands.generate.overwriting import holds, require_unedited, sealed
from arf_fpga.cli.options import FILE, folder_option, shared_options
from arf_fpga.cli.output import print_json
from arf_fpga.cli.sections import command, option
from arf_hdl.errors import ArfError


@command
@folder_option
@option("--name", default="arf", show_default=True, help="The prefix of every module and file.")
@option("--load", type=FILE, help="Also write this checkpoint's state, and C code that loads it.")
@shared_options
def generate(output: Path, name: str, as_json: bool, **options: Any) -> None:
    """Write a forest's Verilog, datasheet, C headers and bench.

    The forest is that for DATA, --spec or --load. A file that was edited is never replaced.
    """
    from arf_fpga.integration.bundle import generated_files
    from arf_fpga.request import Request

    request = Request(**options)
    spec = request.spec()
    state = request.checkpoint.image if request.checkpoint else None
    files = {output / file: text for file, text in generated_files(spec, name, state).items()}
    changed = {file: text for file, text in files.items() if not holds(file, text)}
    for file in changed:
        request.protect_inputs(file)
        require_unedited(file)
    image = output / f"{name}_state.hex"
    if state is None and image.exists() and output / f"{name}.toml" in changed:
        raise ArfError(f"{image} is of the earlier specification; replace it with --load, or delete it")
    output.mkdir(parents=True, exist_ok=True)
    for file, text in changed.items():
        file.write_text(sealed(file, text), encoding="utf-8", newline="\n")
    paths = [str(file) for file in files]
    if as_json:
        print_json({"files": paths})
    else:
        click.echo("\n".join(paths))
