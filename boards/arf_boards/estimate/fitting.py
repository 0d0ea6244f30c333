"""Picks the most useful forest that fits a board: first the most accurate, and then the fastest."""

import logging
import math
from bisect import bisect_left
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from arf_boards.boards import Board
from arf_boards.estimate import Estimate, estimate
from arf_boards.estimate.cycles import bounds
from arf_boards.estimate.refusal import shortage
from arf_boards.resources import TITLES, excess
from arf_hdl.errors import ArfError
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.spec import Spec, configure

logger = logging.getLogger(__name__)

_Ladder = list[tuple[float, dict[str, int]]]

# Ever smaller trees, each step on top of the last, and the points of accuracy that they typically lose.
_SHAPES: _Ladder = [
    (0.0, {}),
    (0.1, {"depth": 12, "level_nodes": 64, "leaves": 256, "slots": 32, "delay": 8, "queue": 32}),
    (0.4, {"depth": 10, "level_nodes": 32, "leaves": 128, "slots": 16, "tests": 16, "queue": 16}),
    (1.0, {"depth": 8, "level_nodes": 16, "leaves": 64, "slots": 8, "split_width": 2, "queue": 8}),
    (2.0, {"depth": 6, "level_nodes": 8, "leaves": 32, "tests": 8, "queue": 4}),
    (4.0, {"depth": 4, "level_nodes": 4, "leaves": 16, "slots": 4, "tests": 4, "delay": 2, "queue": 2}),
    (8.0, {"depth": 2, "leaves": 4, "slots": 2, "tests": 2}),
]
# A compact core is tens of times slower, so it is tried only if no other fits.
_COMPACT: dict[str, Any] = {"queue": 1, "lanes": 1, "background": False}
_COMPACT_SHAPES: _Ladder = [
    (2.0, {"depth": 6, "level_nodes": 8, "leaves": 32, "slots": 8, "tests": 8, "delay": 0, "split_width": 2}),
    (4.0, {"depth": 4, "leaves": 16, "slots": 4, "tests": 4, "tag_bits": 0}),
    (5.0, {"tests": 2}),
    (5.5, {"depth": 3}),
    (8.0, {"depth": 2}),
    (12.0, {"depth": 1}),
]
_LOSS_WITHOUT_BACKGROUND = 0.25
_LOSS_OF_ONE_TREE = 2.4  # It falls with the square root of their number.
_COSTLY = 4.0
_MOST_LANES = 256
_WORTHWHILE = 1.05  # More lanes must be this much faster.


class Fit(NamedTuple):
    spec: Spec
    estimate: Estimate
    forest_limit: str  # Why there are no more or larger trees.
    speed_limit: str


class _Forest(NamedTuple):
    shape_loss: float  # in points of accuracy, for the size of its trees
    spec: Spec

    @property
    def loss(self) -> float:
        """For the number of its trees too."""
        return self.shape_loss + _LOSS_OF_ONE_TREE / math.sqrt(self.spec.learner.trees)


def fit(largest: Spec, board: Board, fixed: Collection[str] = ()) -> Fit:
    """Lowers the settings of `largest` that are not `fixed`, and chooses its lanes."""
    if largest.learner.reuse:
        fixed = {*fixed, "background"}
    if "lanes" not in fixed:
        largest = configure(largest, lanes=1)
    fewest = largest.learner.trees if "trees" in fixed else largest.hardware.lanes
    for start, ladder in _ladders(largest, fixed):
        shapes = list(_shapes(start, ladder, fixed))
        if best := _most_accurate(shapes, board, fewest):
            break
    else:
        smallest = configure(shapes[-1].spec, trees=fewest)
        cause = shortage(smallest, board, estimate(smallest, board).resources, board.budget)
        raise ArfError(f"no useful forest fits; with the smallest trees, {cause}")

    loss, forest = best
    trees = forest.learner.trees
    next_steps = [configure(shape, trees=trees) for less, shape in shapes if less < loss][-1:]
    next_steps += [configure(forest, trees=trees + 1)] * (trees < largest.learner.trees)
    forest_limit = _scarcest(board, *next_steps) or "nothing: it is the largest that was asked for"
    if loss >= _COSTLY:
        logger.warning("only very small trees fit %s; see with `run --spec` what they lose", board.name)
    spec, speed_limit = (forest, "the lanes asked for") if "lanes" in fixed else _best_lanes(forest, board)
    return Fit(spec, estimate(spec, board), forest_limit, speed_limit)


def _ladders(largest: Spec, fixed: Collection[str]) -> Iterator[tuple[Spec, _Ladder]]:
    settings = dict(largest.learner) | dict(largest.hardware)
    yield largest, _SHAPES
    allowed = all(settings[key] == value for key, value in _COMPACT.items() if key in fixed)
    if allowed and not largest.hardware.statistics_banks:
        yield configure(largest, **_COMPACT), _COMPACT_SHAPES


def _shapes(largest: Spec, ladder: _Ladder, fixed: Collection[str]) -> Iterator[_Forest]:
    settings: dict[str, Any] = dict(largest.learner) | dict(largest.hardware)
    for loss, ceilings in ladder:
        settings |= {key: min(settings[key], most) for key, most in ceilings.items() if key not in fixed}
        shape = configure(largest, **settings)
        yield _Forest(loss, shape)
        if shape.learner.background and "background" not in fixed:
            yield _Forest(loss + _LOSS_WITHOUT_BACKGROUND, configure(shape, background=False))


def _most_accurate(shapes: list[_Forest], board: Board, fewest: int) -> _Forest | None:
    best = None
    for shape in shapes:
        if best and shape.loss >= best.loss:
            continue  # it would lose even if all its trees fitted
        if spec := _most_trees(shape.spec, board, fewest):
            found = shape._replace(spec=spec)
            best = best if best and best.loss <= found.loss else found
    return best


def _most_trees(spec: Spec, board: Board, fewest: int) -> Spec | None:
    def too_many(trees: int) -> bool:
        return not estimate(configure(spec, trees=trees), board).fits

    if not too_many(spec.learner.trees):
        return spec
    # The fewest need not be the smallest: a lane of very few trees has logic to forward its writes.
    counts = range(fewest, spec.learner.trees + 1)
    fitting = bisect_left(counts, True, key=too_many)
    return configure(spec, trees=counts[fitting - 1]) if fitting else None


def _best_lanes(spec: Spec, board: Board) -> tuple[Spec, str]:
    """The fewest lanes that are about as fast as any that fit, and what limits that speed."""
    if spec.hardware.is_compact:
        found = estimate(spec, board)
        return spec, "the board's link" if found.rate == found.link_rate else "the steps of a compact core"
    trees = spec.learner.trees
    counts = sorted({math.ceil(trees / share) for share in range(math.ceil(trees / _MOST_LANES), trees + 1)})
    estimates = {lanes: estimate(configure(spec, lanes=lanes), board) for lanes in counts}
    fitting = {lanes: found for lanes, found in estimates.items() if found.fits}
    fastest = max(found.rate for found in fitting.values())
    lanes = next(lanes for lanes, found in fitting.items() if found.rate * _WORTHWHILE >= fastest)
    if faster := [more for more, found in estimates.items() if found.rate > fastest * _WORTHWHILE]:
        limit = _scarcest(board, configure(spec, lanes=faster[0]))
    elif fastest == fitting[lanes].link_rate:
        limit = "the board's link"
    else:
        cycles = bounds(Layouts(configure(spec, lanes=max(fitting))))
        limit = max(cycles, key=cycles.__getitem__)
    return configure(spec, lanes=lanes), limit


def _scarcest(board: Board, *too_large: Spec) -> str:
    over = (name for spec in too_large for name in excess(estimate(spec, board).resources, board.budget))
    return " and ".join(TITLES[name] for name in dict.fromkeys(over))
