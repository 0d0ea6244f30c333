"""`arf-fpga init`: writes a specification, fitted to a board if one is named."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arf_fpga.cli.commands.estimate import estimate_figures, estimate_rows
from arf_fpga.cli.options import FILE, shared_options
from arf_fpga.cli.output import print_json, print_table
from arf_fpga.cli.sections import command, option
from arf_hdl.errors import ArfError

if TYPE_CHECKING:
    from arf_boards.boards import Board
    from arf_boards.estimate.fitting import Fit
    from arf_fpga.request import Request
    from arf_hdl.spec import Reading, Spec

_SHAPE = ("depth", "leaves", "slots", "tests", "background")


@command
@option("-o", "--output", type=FILE, default="forest.toml", show_default=True, help="The file to write.")
@option("--force", is_flag=True, help="Replace the file if it exists.")
@shared_options
def init(output: Path, force: bool, as_json: bool, **options: Any) -> None:
    """Write an editable specification for DATA.

    With --board, --family or --budget, it is of the most useful forest that fits. Named settings stay.
    """
    from arf_fpga.request import Request

    request = Request(**options)
    request.protect_inputs(output)
    if output.exists() and not force:
        raise ArfError(f"{output} exists; pass --force to replace it, or name another file with -o")
    board = request.target
    if board and request.preset is None and request.spec_file is None:
        request = replace(request, preset="large")  # the most that fitting considers
    spec = request.spec(must_fit=False, spares=True)
    figures: dict[str, Any] = {}
    rows: list[tuple[str, str]] = []
    if board:
        spec, found, forest_limit, speed_limit = _fit(spec, board, request)
        figures = {
            "estimate": estimate_figures(found),
            "limits": {"forest": forest_limit, "speed": speed_limit},
        }
        shape = ", ".join(f"{key} {str(getattr(spec.learner, key)).lower()}" for key in _SHAPE)
        rows = [
            ("each tree", shape),
            *estimate_rows(found),
            ("forest limited by", forest_limit),
            ("speed limited by", speed_limit),
        ]
    spec.save(output)
    if as_json:
        print_json({"spec": str(output), **spec.model_dump(), **figures})
    else:
        print_table([*_describe(spec), *rows, ("wrote", str(output))])


def _fit(spec: Spec, board: Board, request: Request) -> Fit:
    """Spare codes that nobody asked for are given up where room is so short that the core is compact."""
    from arf_boards.estimate.fitting import fit
    from arf_fpga.specifying.spares import with_spares

    named = {key.rpartition(".")[2] for key in request.settings()}
    needed = spec
    if request.spec_file is None:
        needed = with_spares(spec, request.spare_classes or 0, request.spare_categories or 0)
    plain = fit(needed, board, fixed=named)
    if needed != spec and not plain.spec.hardware.is_compact:
        with suppress(ArfError):
            if not (roomy := fit(spec, board, fixed=named)).spec.hardware.is_compact:
                return roomy
    return plain


def _describe(spec: Spec) -> Iterator[tuple[str, str]]:
    from arf_fpga.data.source import abridge

    yield "read with", _reading(spec.reading) or "nothing unusual"
    yield (
        "label",
        f"{spec.label.name!r}, with {len(spec.label.names)} classes: {abridge(spec.label.names)}",
    )
    for kind in dict.fromkeys(feature.kind for feature in spec.features):
        names = [feature.name for feature in spec.features if feature.kind == kind]
        yield f"{len(names)} {kind}", abridge(names, most=20)
    if spec.ignore:
        yield "ignored", abridge(spec.ignore, most=20)
    yield "spare codes", _spares(spec)
    yield "feature bits", str(sum(feature.bits for feature in spec.features))
    yield "trees", str(spec.learner.trees)
    yield "lanes", str(spec.hardware.lanes)


def _reading(reading: Reading) -> str:
    parts = {
        f"the separator {reading.separator!r}": reading.separator,
        f"the decimal mark {reading.decimal!r}": reading.decimal,
        f"the encoding {reading.encoding}": reading.encoding,
        "a header" if reading.header else "no header": reading.header is not None,
        f"the table from line {(reading.title_rows or 0) + 1}": reading.title_rows,
        f"{', '.join(map(repr, reading.missing))} as missing": reading.missing,
    }
    return "; ".join(text for text, applies in parts.items() if applies)


def _spares(spec: Spec) -> str:
    counts = sorted(c.spare for c in spec.categoricals.values() if c.spare and c is not spec.label)
    parts = [f"{spec.label.spare} for new classes (--spare-classes)"]
    if counts:
        features = "1 feature" if len(counts) == 1 else f"each of {len(counts)} features"
        parts.append(f"at least {counts[0]} for new categories of {features} (--spare-categories)")
    return ", and ".join(parts)
