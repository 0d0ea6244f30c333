"""Small SVG plots, whose bytes change only when their figures do."""

from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray

from arf_fpga.benchmark.jobs import Result

_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "arf-fpga", "font.size": 8}
_COLOURS = {"Ours": "#0072b2", "river": "#e69f00", "MOA": "#009e73"}
_COLUMNS = 4

Panels = Mapping[str, Mapping[str, Sequence[Result]]]  # by stream and learner: the runs to average


@rc_context(_STYLE)
def plot_accuracy(path: Path, panels: Panels) -> None:
    rows = ceil(len(panels) / _COLUMNS)
    figure = Figure(figsize=(10, 1.9 * rows + 0.4), layout="constrained")
    for place, (stream, learners) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, _COLUMNS, place, title=stream)
        for learner, results in learners.items():
            curve = 100 * np.mean([result.curve for result in results], axis=0)
            middles = (np.arange(len(curve)) + 0.5) * results[0].rows / len(curve)
            layer = 3 if learner == "Ours" else 2
            axes.plot(middles, curve, label=learner, color=_COLOURS[learner], linewidth=0.9, zorder=layer)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if place == 1 and len(learners) > 1:
            figure.legend(loc="outside right upper")
    figure.supxlabel("Row")
    figure.supylabel("Accuracy, %")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


@rc_context(_STYLE)
def plot_gains(
    path: Path, panels: Mapping[str, tuple[Sequence[Result], Sequence[Result], NDArray[np.float64]]]
) -> None:
    """For each stream: its runs without reuse and with it, and the cumulative gain."""
    figure = Figure(figsize=(10, 1.7 * ceil(len(panels) / 2) + 0.5), layout="constrained")
    pairs = figure.subplots(ceil(len(panels) / 2), _COLUMNS).reshape(-1, 2)
    for (stream, (plain, reusing, gain)), (left, right) in zip(panels.items(), pairs, strict=False):
        ends = np.arange(1, len(gain) + 1) * plain[0].rows / len(gain)
        for results, colour in ((plain, "river"), (reusing, "Ours")):
            curve = 100 * np.mean([result.curve for result in results], axis=0)
            left.plot(ends, curve, color=_COLOURS[colour], linewidth=0.9)
        right.plot(ends, gain, color=_COLOURS["Ours"], linewidth=0.9)
        for axes, measure in ((left, "Accuracy, %"), (right, "Cumulative gain")):
            axes.set(title=stream, ylabel=measure)
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    figure.legend(pairs[0, 0].lines, ["Without reuse", "With reuse"], loc="outside upper center", ncols=2)
    figure.supxlabel("Row")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


@rc_context(_STYLE)
def plot_speed(path: Path, speeds: Mapping[str, Mapping[str, float]]) -> None:
    """`speeds` are by stream and learner."""
    figure = Figure(figsize=(7, 2.6), layout="constrained")
    axes = figure.add_subplot(yscale="log", ylabel="Samples per CPU second")
    for offset, (learner, colour) in enumerate(_COLOURS.items(), -1):
        if bars := {x: speed[learner] for x, speed in enumerate(speeds.values()) if learner in speed}:
            axes.bar(
                np.array(list(bars)) + offset / 4, list(bars.values()), 1 / 4, label=learner, color=colour
            )
    axes.set_xticks(range(len(speeds)), list(speeds))
    figure.legend(loc="outside right upper")
    figure.savefig(path, metadata={"Date": None, "Creator": None})
