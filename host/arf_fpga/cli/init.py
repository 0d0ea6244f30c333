from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arf_fpga.cli.options import FILE, shared_options
from arf_fpga.cli.output import print_json, print_table
from arf_hdl.errors import ArfError

if TYPE_CHECKING:
    from arf_hdl.spec import Spec


@click.command()
@click.option(
    "-o", "--output", type=FILE, default="forest.toml", show_default=True, help="The file to write."
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@shared_options
def init(output: Path, force: bool, as_json: bool, **options: Any) -> None:
    """Write an editable specification for DATA."""
    from arf_fpga.cli.request import Request

    request = Request(**options)
    request.protect_inputs(output)
    if output.exists() and not force:
        raise ArfError(f"{output} exists; pass --force to replace it, or name another file with -o")
    spec = request.spec()
    spec.save(output)
    if as_json:
        print_json({"spec": str(output), **spec.model_dump()})
    else:
        print_table([*_describe(spec), ("wrote", str(output))])


def _describe(spec: Spec) -> Iterator[tuple[str, str]]:
    from arf_fpga.data.source import abridge

    yield (
        "label",
        f"{spec.label.name!r}, with {len(spec.label.classes)} classes: {abridge(spec.label.classes)}",
    )
    for kind in dict.fromkeys(feature.kind for feature in spec.features):
        names = [feature.name for feature in spec.features if feature.kind == kind]
        yield f"{len(names)} {kind}", abridge(names, most=20)
    if spec.ignore:
        yield "ignored", abridge(spec.ignore, most=20)
    yield "feature bits", str(sum(feature.bits for feature in spec.features))
    yield "trees", str(spec.learner.trees)
    yield "lanes", str(spec.hardware.lanes)
