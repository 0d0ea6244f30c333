"""The SVG plot of accuracy against each cost."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arf_boards.resources import TITLES
from arf_fpga.report.drawing import Axis, render
from arf_fpga.sweep.table import Row
from arf_fpga.sweep.tradeoffs import Candidate, front
from arf_fpga.texts import settings_text
from arf_hdl.errors import ArfError

_TEMPLATE = Path(__file__).with_name("plot.svg")
_SIGNATURE = b"<!-- arf-fpga sweep -->"
_MOST_NUMBERED = 20
_MARGIN = 0.04  # of an axis, which keeps the points off its ends


class Panel(NamedTuple):
    cost: str
    title: str
    axis: Axis
    front: list[Candidate]  # the cheapest first


def require_replaceable(path: Path) -> None:
    if not path.parent.is_dir():
        raise ArfError(f"{path}: there is no folder {path.parent}; make it, or name another file")
    if path.exists():
        with path.open("r+b") as file:
            if file.read(len(_SIGNATURE)) not in (b"", _SIGNATURE):
                raise ArfError(f"{path} exists and is not the plot of a sweep; name another with --plot")


def write_plot(
    path: Path, found: Sequence[Candidate], best: Sequence[Candidate], *, data: str, label: str, row: Row
) -> None:
    """`row` is any of the table's: they all have the same board and methods."""
    titles = {"cycles_per_sample": f"Cycles a sample, {row['cycles_method']}"} | {
        cost: f"{TITLES[cost][0].upper()}{TITLES[cost][1:]}, {row['area_method']}"
        for cost in ("lut", "bram", "uram")
        if any(candidate.costs[cost] for candidate in found)
    }
    panels = [
        Panel(cost, title, _axis([c.costs[cost] for c in found], finest=0.1), front(found, cost))
        for cost, title in titles.items()
    ]
    ends = [c.accuracy + sign * (c.deviation or 0) for c in found for sign in (-1, 1)]
    count = min(len(best), _MOST_NUMBERED)
    places = [round(n * (len(best) - 1) / max(count - 1, 1)) for n in range(count)]
    content = render(
        _TEMPLATE,
        data=data,
        label=label,
        row=row,
        panels=panels,
        accuracy=_axis(ends, finest=0.0001),
        found=found,
        best=best,
        numbered=[(place + 1, best[place]) for place in places],
        settings_text=settings_text,
    )
    path.write_bytes(_SIGNATURE + b"\n" + content)


def _axis(values: list[float], finest: float) -> Axis:
    low, high = min(values), max(values)
    margin = max(_MARGIN * (high - low), finest) if high > low else max(high / 100, finest)
    return Axis.spanning(low - margin, high + margin, finest=finest)
