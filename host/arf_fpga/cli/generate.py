import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from arf_fpga.cli.options import shared_options
from arf_fpga.cli.output import print_json


@click.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder to write to.",
)
@click.option("--name", default="arf", show_default=True, help="The prefix of every module and file.")
@shared_options
def generate(output: Path, name: str, as_json: bool, **options: Any) -> None:
    """Write the Verilog of a forest for DATA, or for --spec."""
    from arf_fpga.cli.request import Request
    from arf_hdl.export import write_core

    request = Request(**options)
    spec = request.spec()
    # Written aside first: only then are the names known, and one of them may be an input's.
    with TemporaryDirectory() as folder:
        files = {draft: output / draft.relative_to(folder) for draft in write_core(spec, Path(folder), name)}
        changed = {
            draft: file
            for draft, file in files.items()
            if not file.is_file() or file.read_bytes() != draft.read_bytes()
        }
        for file in changed.values():
            request.protect_inputs(file)
        for draft, file in changed.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(draft, file)
    paths = [str(file) for file in files.values()]
    if as_json:
        print_json({"files": paths})
    else:
        click.echo("\n".join(paths))
