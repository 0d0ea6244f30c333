"""The options of `run` alone, and what can be refused before any work is done."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from arf_fpga.checkpoint import require_replaceable
from arf_fpga.recording.output_file import STANDARD_OUTPUT
from arf_fpga.request import Request
from arf_hdl.errors import ArfError

if TYPE_CHECKING:
    from arf_fpga.evaluation.prequential import Evaluation
    from arf_fpga.evaluation.scheduling import Scheduler
    from arf_fpga.report.following import Report
    from arf_hdl.spec import Spec


class RunOptions(NamedTuple):
    backend: str
    port: str | None
    baud: int | None
    timeout: float | None
    xclbin: Path | None
    device: str | None
    check: bool
    label_delay: int | None
    label_fraction: float | None
    recency: bool | None
    windows: Path | None
    window: int
    predictions: Path | None
    report: Path | None
    compare: str | None
    save: Path | None
    force: bool
    save_every: int | None
    start_row: int | None

    @property
    def schedule(self) -> dict[str, Any]:
        """Those arguments of a `Scheduler` that were given."""
        arguments = {name: getattr(self, name) for name in ("label_delay", "label_fraction", "recency")}
        return {name: value for name, value in arguments.items() if value is not None}

    @property
    def prints_rows(self) -> bool:
        return STANDARD_OUTPUT in (self.predictions, self.windows)

    def validate(self, request: Request) -> None:
        if self.check and self.backend == "model":
            raise ArfError("--check compares another backend with the model; add --backend rtl")
        if request.grow and self.backend != "model":
            raise ArfError("only the model can grow; leave out --grow, or --backend")
        if self.save_every and not self.save:
            raise ArfError("--save-every needs a file to write; add --save FILE")
        if self.start_row is not None and not request.load:
            raise ArfError("--start-row says where a checkpoint continues; add --load FILE")
        if self.compare and not self.report:
            raise ArfError("--compare adds to a report; add --report FILE.html")
        if self.compare and find_spec("river") is None:
            raise ArfError("--compare river needs river: pip install 'arf-fpga[river]'")
        if STANDARD_OUTPUT in (self.save, self.report):
            raise ArfError("--save and --report cannot write to standard output; name a file")
        if self.prints_rows and sys.stdout is None:
            raise ArfError("standard output is closed; write the rows to a file, not to -")
        self._validate_files(request)

    def _validate_files(self, request: Request) -> None:
        outputs = {
            "--predictions": self.predictions,
            "--windows": self.windows,
            "--report": self.report,
            "--save": self.save,
        }
        # Only --save may name the file of --load.
        for files in (outputs, outputs | {"--save": None, "--load": request.load}):
            for (option, path), (other, other_path) in combinations(files.items(), 2):
                if path and other_path and _same_file(path, other_path):
                    raise ArfError(f"{option} and {other} both name {other_path}; give each its own file")
        for path in outputs.values():
            request.protect_inputs(path)
        if self.report:
            _require_room_for_page(self.report)
        if self.save:
            require_replaceable(self.save)
            continues_it = request.load and _same_file(self.save, request.load)
            if self.save.exists() and self.save.stat().st_size and not (continues_it or self.force):
                raise ArfError(
                    f"{self.save} holds a forest; continue it with --load, or replace it with --force"
                )

    def begin_report(
        self, request: Request, data: str, spec: Spec, evaluation: Evaluation, scheduler: Scheduler
    ) -> Report | None:
        if self.report is None:
            return None
        from arf_fpga.report.following import Report

        return Report(
            self.report,
            spec,
            evaluation,
            scheduler,
            data=Path(data).name,
            backend=self.backend,
            board=request.board_for(spec.hardware),
            beside_river=self.compare == "river",
            checkpoint=request.checkpoint,
        )


def _require_room_for_page(path: Path) -> None:
    """Now, since the page is written only after the whole run."""
    if path.is_file() and path.stat().st_size and path.suffix.lower() not in (".html", ".htm"):
        raise ArfError(f"{path} exists and is not named as a page; give --report a name that ends in .html")
    if not path.parent.is_dir():
        raise ArfError(f"{path}: there is no folder {path.parent}; make it, or name another file")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise ArfError(f"{path} cannot be written; name another file")


def _same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
