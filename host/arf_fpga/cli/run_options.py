"""The options of `run` alone, and what can be refused before any work is done."""

import os
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from arf_fpga.checkpoint import require_replaceable
from arf_fpga.cli.request import Request
from arf_hdl.errors import ArfError


class RunOptions(NamedTuple):
    backend: str
    port: str | None
    baud: int | None
    timeout: float | None
    check: bool
    label_delay: int | None
    label_fraction: float | None
    recency: bool | None
    windows: Path | None
    window: int
    predictions: Path | None
    save: Path | None
    force: bool
    save_every: int | None
    start_row: int | None

    @property
    def schedule(self) -> dict[str, Any]:
        """Those arguments of a `Scheduler` that were given."""
        arguments = {name: getattr(self, name) for name in ("label_delay", "label_fraction", "recency")}
        return {name: value for name, value in arguments.items() if value is not None}

    def validate(self, request: Request) -> None:
        if self.check and self.backend == "model":
            raise ArfError("--check compares another backend with the model; add --backend rtl")
        if self.save_every and not self.save:
            raise ArfError("--save-every needs a file to write; add --save FILE")
        if self.start_row is not None and not request.load:
            raise ArfError("--start-row says where a checkpoint continues; add --load FILE")
        outputs = {"--predictions": self.predictions, "--windows": self.windows, "--save": self.save}
        for (option, path), (other, other_path) in combinations(
            (outputs | {"--load": request.load}).items(), 2
        ):
            if path and other_path and option != "--save" and _same_file(path, other_path):
                raise ArfError(f"{option} and {other} both name {other_path}; give each its own file")
        for path in outputs.values():
            request.protect_inputs(path)
        if self.save:
            require_replaceable(self.save)
            holds_a_forest = self.save.exists() and self.save.stat().st_size
            if (
                holds_a_forest
                and not self.force
                and not (request.load and _same_file(self.save, request.load))
            ):
                raise ArfError(
                    f"{self.save} holds a forest; continue it with --load, or replace it with --force"
                )


def _same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
