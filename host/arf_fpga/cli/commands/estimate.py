"""`arf-fpga estimate`: resources and throughput."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from arf_fpga.cli.options import positive, shared_options
from arf_fpga.cli.output import print_json, print_table
from arf_fpga.cli.sections import command, option

if TYPE_CHECKING:
    from arf_boards.estimate import Estimate


@command
@option(
    "--clock",
    metavar="MHZ",
    type=positive(2000),
    help="The clock that turns cycles into time; default: the board's.",
)
@option("--synthesize", is_flag=True, help="Take the resources from Yosys, which takes minutes.")
@shared_options
def estimate(clock: float | None, synthesize: bool, as_json: bool, **options: Any) -> None:
    """Estimate a forest's resources and throughput.

    The forest is that for DATA, or --spec. Without --board, --family or --budget, the board is ulx3s-85f,
    or alveo-u55c for external statistics.
    """
    from arf_boards.estimate import estimate as estimate_core
    from arf_boards.estimate.refusal import require_room, shortage
    from arf_boards.synthesis.yosys import synthesize_core
    from arf_fpga.request import Request

    request = Request(**options)
    spec = request.spec(must_fit=False)
    board = request.board_for(spec.hardware)
    found = estimate_core(spec, board, clock)
    extras: dict[str, Any] = {"method": "estimated"}
    if synthesize:
        if request.target:
            require_room(spec, board)
        report = synthesize_core(spec, board.family)
        found = replace(found, resources=report.resources)
        extras = {"method": "synthesised", "lut_depth": report.lut_depth}
    if as_json:
        print_json(estimate_figures(found) | extras)
    else:
        depth = [("logic depth", f"{extras['lut_depth']} LUTs")] if synthesize else []
        print_table([*estimate_rows(found, extras["method"]), *depth])
    if not found.fits:
        click.echo(shortage(spec, board, found.resources, board.budget), err=True)


def estimate_figures(found: Estimate) -> dict[str, Any]:
    return {
        "board": found.board.name,
        "family": found.board.family,
        **found.resources._asdict(),
        "budget": {name: most for name, most in found.board.budget._asdict().items() if math.isfinite(most)},
        "fits": found.fits,
        "cycles_per_sample": round(found.cycles_per_sample, 2),
        "clock_mhz": found.clock_mhz,
        "core_samples_per_second": round(found.core_rate),
        "link_samples_per_second": round(found.rate) if found.board.link else None,
    }


def estimate_rows(found: Estimate, method: str = "estimated") -> Iterator[tuple[str, str]]:
    from arf_boards.resources import TITLES

    board = found.board
    for title, amount, most in zip(TITLES.values(), found.resources, board.budget, strict=True):
        if amount:
            allowed = f" of {most:,} allowed" if math.isfinite(most) else ""
            yield title, f"{amount:,}{allowed}, {method}"
    yield f"fits {board.name}", "yes" if found.fits else "no"
    yield "cycles per sample", f"{found.cycles_per_sample:.1f}, estimated"
    yield "samples a second", f"{_rounded(found.core_rate)} in the core, at {found.clock_mhz:g} MHz"
    if board.link:
        yield "", f"{_rounded(found.rate)} over its link, {board.link.name}"


def _rounded(rate: float) -> str:
    return f"{float(f'{rate:.3g}'):,.0f}"
