from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from arf_fpga.cli.options import shared_options
from arf_fpga.cli.output import print_json
from arf_fpga.cli.overwriting import holds, require_unedited, sealed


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
        drafts = write_core(spec, Path(folder), name)
        files = {
            output / draft.name: draft.read_text(encoding="utf-8").rstrip("\n") + "\n" for draft in drafts
        }
    changed = {file: text for file, text in files.items() if not holds(file, text)}
    for file in changed:
        request.protect_inputs(file)
        require_unedited(file)
    output.mkdir(parents=True, exist_ok=True)
    for file, text in changed.items():
        file.write_text(sealed(file, text), encoding="utf-8", newline="\n")
    paths = [str(file) for file in files]
    if as_json:
        print_json({"files": paths})
    else:
        click.echo("\n".join(paths))
