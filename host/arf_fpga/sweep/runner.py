"""Runs the points of a grid that its table lacks."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from tqdm import tqdm

from arf_boards.boards import Board
from arf_boards.estimate import Estimate, estimate
from arf_boards.resources import TITLES
from arf_fpga.data.streams import STREAMS
from arf_fpga.stopping import StopRequest
from arf_fpga.sweep.coded_rows import CodedRows, code_rows
from arf_fpga.sweep.grid import Grid, Point, naming_the_point
from arf_fpga.sweep.measuring import Method, run_forest, synthesise
from arf_fpga.sweep.table import ANOTHER_FILE, RUN_COLUMNS, Row, Table, identifier
from arf_fpga.sweep.workers import Workers
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry
from arf_hdl.spec import Spec
from arf_hdl.state.layout import StateLayout

_TASKS_AHEAD = 2  # for each thread of the workers, so that none idles while the next seed's rows are drawn


class Sweep:
    """It refuses a table that has a row which the same command would not have written."""

    def __init__(self, grid: Grid, table: Table, method: Method, board: Board, folder: Path) -> None:
        self._grid, self._table, self._method, self._board, self._folder = grid, table, method, board, folder
        self._coded: dict[int, CodedRows] = {}
        self._estimate: Callable[[Spec], Estimate] = cache(lambda spec: estimate(spec, board))
        self._tasks: dict[Hashable, Future[Any]] = {}
        self._waiting: dict[Future[Any], list[tuple[Point, list[Future[Any]]]]] = defaultdict(list)
        self._finished: SimpleQueue[Future[Any]] = SimpleQueue()
        self._results: dict[Future[Any], Any] = {}
        self._readers: dict[Path, list[Future[Any]]] = defaultdict(list)  # of each file of coded rows
        for row in table.rows:
            self._require_same_settings(row)
        self._order = {self._settings_id(point): point for point in grid.points}
        known = {row["settings_id"] for row in table.rows}
        self.missing = [point for key, point in self._order.items() if key not in known]

    @property
    def rows(self) -> list[Row]:
        """Of the grid's points, as far as they are known."""
        known = {row["settings_id"]: row for row in self._table.rows}
        return [known[key] for key in self._order if key in known]

    def read_data(self) -> CodedRows:
        """And refuse what cannot be done with it."""
        coded = self._rows(seed=0)
        self._data_id = identifier(coded.digest)
        if any(row["data_id"] != self._data_id for row in self._table.rows):
            raise ArfError(f"{self._table.path} has results for other rows or columns; {ANOTHER_FILE}")
        for point in self.missing:
            if point.learner.seed == self.missing[0].learner.seed:
                with naming_the_point(point.choices):
                    StateLayout(Geometry(coded.spec.with_settings(point.learner, point.hardware)))
        return coded

    def run(self, workers: Workers) -> None:
        with tqdm(total=len(self.missing), unit=" runs", leave=False, disable=None) as self._progress:
            try:
                for seed, points in groupby(self.missing, lambda point: self._data_seed(point.learner.seed)):
                    self._make_room(workers)
                    coded = self._rows(seed)
                    words = workers.share(coded.path)
                    for point in points:
                        self._submit(point, coded, words, workers)
                        self._collect_finished(workers)
                while self._waiting:
                    self._collect(self._finished.get(), workers)
            except BaseException:  # what has finished meanwhile is kept
                self._collect_finished(workers, despite_errors=True)
                raise

    def _make_room(self, workers: Workers) -> None:
        """A built-in stream takes tens of megabytes for each seed, so only those in use are kept."""
        while len(self._tasks) - len(self._results) > _TASKS_AHEAD * workers.threads():
            self._collect(self._finished.get(), workers)
        for path, tasks in list(self._readers.items()):
            if all(task in self._results for task in tasks):
                path.unlink()
                del self._readers[path]

    def _submit(self, point: Point, coded: CodedRows, words: Any, workers: Workers) -> None:
        method = self._method
        spec = coded.spec.with_settings(point.learner, point.hardware)
        # The hardware changes no prediction, so one run of the model serves all of its layouts.
        run = (coded.path, point.learner, point.hardware if method.backend == "rtl" else None)
        calls: dict[Hashable, tuple[Any, ...]] = {run: (run_forest, method, spec, words)}
        if method.synthesize:
            calls[self._core(point)] = (synthesise, method, self._core(point), self._board.family)
        for key in calls.keys() - self._tasks.keys():
            self._tasks[key] = workers.submit(*calls[key])
            self._tasks[key].add_done_callback(self._finished.put)
        self._readers[coded.path].append(self._tasks[run])
        self._record_or_wait(point, [self._tasks[key] for key in calls])

    def _collect_finished(self, workers: Workers, *, despite_errors: bool = False) -> None:
        while not self._finished.empty():
            try:
                self._collect(self._finished.get(), workers)
            except Exception:
                if not despite_errors:
                    raise

    def _collect(self, task: Future[Any], workers: Workers) -> None:
        self._results[task] = workers.result(task)
        for point, tasks in self._waiting.pop(task, ()):
            self._record_or_wait(point, tasks)

    def _record_or_wait(self, point: Point, tasks: list[Future[Any]]) -> None:
        if unfinished := [task for task in tasks if task not in self._results]:
            self._waiting[unfinished[0]].append((point, tasks))
        else:
            row = self._row(point, *map(self._results.get, tasks))
            with StopRequest() as stop:  # or the file could have a row that the table does not know of
                self._table.add(row)
            if stop.signal:
                raise KeyboardInterrupt
            self._progress.update()

    def _row(self, point: Point, figures: Any, synthesised: Any = None) -> Row:
        found = self._estimate(self._core(point))
        if synthesised:
            found = replace(found, resources=synthesised)
        return {
            **point.choices,
            **{column: figures[column] for column in RUN_COLUMNS},
            "seconds": round(figures["seconds"], 3),
            "cycles_per_sample": round(figures.get("cycles_per_sample", found.cycles_per_sample), 2),
            **dict(zip(TITLES, found.resources, strict=True)),
            "fits": found.fits,
            "board": self._board.name,
            "cycles_method": "simulated" if "cycles_per_sample" in figures else "estimated",
            "area_method": "synthesised" if synthesised else "estimated",
            "data_id": self._data_id,
            "settings_id": self._settings_id(point),
        }

    def _core(self, point: Point) -> Spec:
        """Whose area stands for that of every seed."""
        learner = point.learner.model_copy(update={"seed": 0})
        return self._rows(seed=0).spec.with_settings(learner, point.hardware)

    def _data_seed(self, seed: int) -> int:
        """A file is read once. A built-in stream is drawn from each seed, as `run` draws it."""
        return seed if self._grid.points[0].request.data in STREAMS else 0

    def _rows(self, seed: int) -> CodedRows:
        if seed not in self._coded:
            request = self._grid.points[0].request
            request = replace(request, assignments=request.assignments | {"seed": seed})
            self._coded[seed] = code_rows(request, self._folder / f"rows{seed}")
        return self._coded[seed]

    def _settings_id(self, point: Point) -> str:
        board = (self._board.name, self._board.family, self._board.budget)
        return identifier(repr((point.choices, point.learner, point.hardware, self._method, board)))

    def _require_same_settings(self, row: Row) -> None:
        try:
            point = self._grid.point({key: row[key] for key in (*self._grid.keys, "seed")})
        except ArfError:
            point = None
        if point is None or self._settings_id(point) != row["settings_id"]:
            raise ArfError(
                f"{self._table.path} has results for other settings or options, or from another version of "
                f"arf-fpga; repeat the command that wrote it, or {ANOTHER_FILE}"
            )
