"""A timeline as lines and bars, placed in percent of the plot so that they fit any screen."""

from itertools import accumulate
from typing import NamedTuple

from arf_fpga.report.drawing import Axis, percent
from arf_fpga.report.timeline import Timeline


class Series(NamedTuple):
    key: str  # its class in the style sheet
    title: str
    overall: float | None
    shares: list[float | None]  # None for a window without labels


class Window(NamedTuple):
    left: float
    width: float
    warnings: int
    drifts: int
    tip: str


class Charts:
    def __init__(self, timeline: Timeline, river: Timeline | None) -> None:
        counts = timeline.windows()
        self.width, self.total = timeline.width, timeline.total()
        self.series = [
            _series("forest", "This forest", timeline, "hits"),
            *([_series("river", "river's forest", river, "hits")] if river else []),
            _series("no-change", "No-change", timeline, "no_change_hits"),
            _series("majority", "Majority", timeline, "majority_hits"),
        ]
        edges = list(accumulate((window.rows for window in counts), initial=timeline.first_row))
        self.rows = Axis.spanning(edges[0], edges[-1], finest=1, ticks=6)
        self.accuracy = _accuracy_axis(self.series)
        closer = _accuracy_axis(self.series[: 2 if river else 1])
        self.zoomed = closer if closer.step < self.accuracy.step else None
        most = max((window.warnings + window.drifts for window in counts), default=0)
        self.alarms = Axis.spanning(0, most, finest=1, ticks=3).rounded()

        self.windows = []
        for number, window in enumerate(counts):
            first, end = edges[number : number + 2]
            tip = [
                f"Rows {first:,} to {end - 1:,}",
                *(f"{series.title}: {percent(series.shares[number])}" for series in self.series),
                f"Warnings: {window.warnings:,}; drifts: {window.drifts:,}",
            ]
            left, right = self.rows.place(first), self.rows.place(end)
            self.windows.append(
                Window(left, round(right - left, 2), window.warnings, window.drifts, "\n".join(tip))
            )

    def path(self, series: Series, axis: Axis) -> str:
        """It breaks where labels are lacking. Each piece begins with a dot, since it may have one point."""
        commands, is_drawing = [], False
        for window, share in zip(self.windows, series.shares, strict=True):
            if share is not None:
                point = f"{window.left + window.width / 2:.2f} {100 - axis.place(share):.2f}"
                commands.append(f"L{point}" if is_drawing else f"M{point}h.01")
            is_drawing = share is not None
        return "".join(commands)


def _accuracy_axis(shown: list[Series]) -> Axis:
    shares = [share for series in shown for share in series.shares if share is not None]
    return Axis.spanning(min(shares, default=0), max(shares, default=1), finest=0.001).rounded()


def _series(key: str, title: str, timeline: Timeline, hits: str) -> Series:
    overall, *shares = (
        getattr(counts, hits) / counts.scored if counts.scored else None
        for counts in (timeline.total(), *timeline.windows())
    )
    return Series(key, title, overall, shares)
