"""From the facts of a run to one HTML page, with no script and nothing to fetch."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arf_boards.boards import Board
from arf_boards.estimate import estimate
from arf_boards.resources import TITLES
from arf_fpga.checkpoint.manifest import Schedule
from arf_fpga.evaluation.figures import CLOCK_KEYS, figure_rows
from arf_fpga.report.charts import Charts
from arf_fpga.report.confusion import Confusion
from arf_fpga.report.drawing import render
from arf_fpga.report.timeline import Timeline
from arf_fpga.report.trees import feature_uses, voting_trees
from arf_fpga.texts import setting_text
from arf_hdl.geometry import Geometry
from arf_hdl.spec import Spec

_TEMPLATE = Path(__file__).with_name("templates") / "page.html"


class Run(NamedTuple):
    data: str
    spec: Spec
    backend: str
    board: Board
    schedule: Schedule
    figures: dict[str, Any]
    stopped: bool
    confusion: list[list[int]]
    state: NDArray[np.uint32]
    timeline: Timeline
    river: Timeline | None


def render_page(run: Run) -> bytes:
    spec, figures = run.spec, run.figures
    geometry, trees = Geometry(spec), voting_trees(spec, run.state)
    found = estimate(spec, run.board)
    amounts = zip(TITLES.values(), found.resources, run.board.budget, strict=True)
    return render(
        _TEMPLATE,
        run=run,
        spec=spec,
        figures=figures,
        charts=Charts(run.timeline, run.river),
        confusion=Confusion(spec.label.names, run.confusion),
        geometry=geometry,
        trees=trees,
        tree=max(trees, key=lambda tree: (tree.leaves > 1, tree.skill)),
        uses=feature_uses(geometry, trees),
        estimate=found,
        resources=[
            (title, amount, None if most == np.inf else most) for title, amount, most in amounts if amount
        ],
        clock_rows=figure_rows({key: figures[key] for key in figures.keys() & CLOCK_KEYS}),
        other_rows=figure_rows({key: figures[key] for key in figures.keys() - CLOCK_KEYS - {"recall"}}),
        settings=[(key, setting_text(value)) for key, value in (*spec.learner, *spec.hardware)],
    )
