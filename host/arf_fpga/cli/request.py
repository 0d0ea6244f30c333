"""From the shared options to a specification and its rows."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from arf_boards.boards import Board, choose_board
from arf_fpga.checkpoint import Checkpoint, require_same_forest
from arf_fpga.data.opening import is_binary_by_default, open_source
from arf_fpga.data.source import Source
from arf_fpga.encoding import Encoder, Rows
from arf_fpga.inference import Roles, infer_from_source
from arf_hdl.errors import ArfError
from arf_hdl.spec import Spec
from arf_hdl.spec.presets import choose_settings


@dataclass(frozen=True)
class Request:
    data: str | None
    spec_file: Path | None
    label: str | None
    ignore: tuple[str, ...]
    nominal: tuple[str, ...]
    integer: dict[str, str]
    header: bool | None
    binary: bool | None
    limit: int | None
    preset: str | None
    trees: int | None
    lanes: int | None
    seed: int | None
    assignments: dict[str, Any]
    board: str | None
    family: str | None
    budget: dict[str, Any]
    load: Path | None = None

    @cached_property
    def target(self) -> Board | None:
        named = self.board is not None or self.family is not None or self.budget
        return choose_board(self.board, self.family, self.budget) if named else None

    @property
    def board_baud(self) -> int | None:
        return self.target.kit.baud if self.target and self.target.kit else None

    @cached_property
    def checkpoint(self) -> Checkpoint | None:
        return None if self.load is None else Checkpoint.load(self.load)

    @contextmanager
    def open(self, *, all_rows: bool = False, must_fit: bool = True) -> Iterator[tuple[Spec, Source]]:
        """`all_rows` says that the command reads every row, unless --limit is given."""
        if self.data is None:
            raise ArfError("DATA is missing: name a file, - for standard input, or a built-in stream")
        saved = None if self.spec_file is None else Spec.load(self.spec_file)
        if saved is None and self.checkpoint:
            saved = self.checkpoint.spec
        learner, hardware = choose_settings(saved, self.preset, self.settings())
        if saved and self.checkpoint and self.load:
            require_same_forest(self.checkpoint.spec, saved.with_settings(learner, hardware), self.load)
        with open_source(
            self.data,
            seed=learner.seed,
            header=self.header,
            known_names=saved.columns if saved else (),
            binary=is_binary_by_default(self.data, self.preset, saved)
            if self.binary is None
            else self.binary,
            replay=all_rows and saved is None and self.limit is None,
        ) as source:
            roles = Roles(self.label, self.ignore, self.nominal, self.integer)
            if saved is None:
                spec = infer_from_source(source, roles, learner, hardware)
            else:
                self._require_agreement(saved, source)
                spec = saved.with_settings(learner, hardware)
            yield self._checked(spec, must_fit), source

    def spec(self, *, must_fit: bool = True) -> Spec:
        """For the commands that need no rows."""
        if self.data is not None:
            with self.open(must_fit=must_fit) as (spec, _):
                return spec
        if self.spec_file is None:
            raise ArfError("name DATA to infer a specification from, or give one with --spec")
        saved = Spec.load(self.spec_file)
        self._require_agreement(saved, None)
        spec = saved.with_settings(*choose_settings(saved, self.preset, self.settings()))
        return self._checked(spec, must_fit)

    def rows(self, spec: Spec, source: Source, default_limit: int | None = None) -> Iterator[Rows]:
        blocks = Encoder(spec).read(source, self.limit or default_limit)
        # Read now, so that the wrong file is refused before a simulator is built or an output is opened.
        first = next(blocks, None)
        if first is None:
            raise ArfError(f"{source.name} has no rows")
        return chain([first], blocks)

    def protect_inputs(self, output: Path | None) -> None:
        if output is None or not output.is_file():
            return
        for source in (self.data, self.spec_file):
            file = 0 if source == "-" else source  # the descriptor of standard input
            if file is not None and os.path.exists(file) and os.path.samefile(file, output):  # noqa: PTH110, PTH121
                raise ArfError(f"{output} is an input of this command; write to another file")

    def _checked(self, spec: Spec, must_fit: bool) -> Spec:
        if must_fit and self.target:
            from arf_boards.refusal import require_room

            try:
                require_room(spec, self.target)
            except ArfError as error:
                fixed = (
                    f"\nOnly a fresh forest can, since the [learner] of {self.load} is fixed."
                    if self.load
                    else ""
                )
                raise ArfError(f"{error}{fixed}") from None
        return spec

    def settings(self) -> dict[str, Any]:
        named = {"trees": self.trees, "lanes": self.lanes, "seed": self.seed}
        return self.assignments | {key: value for key, value in named.items() if value is not None}

    def _require_agreement(self, spec: Spec, source: Source | None) -> None:
        """The options that describe columns may repeat a saved specification, but not change it."""
        name = source.column if source else str
        kinds = {feature.name: feature for feature in spec.features}
        agreements = {
            "--label": self.label is None or name(self.label) == spec.label.name,
            "--ignore": all(name(column) not in (*kinds, spec.label.name) for column in self.ignore),
            "--nominal": all(
                name(column) == spec.label.name or hasattr(kinds.get(name(column)), "values")
                for column in self.nominal
            ),
            "--integer": all(
                getattr(kinds.get(name(column)), "type", None) == kind
                for column, kind in self.integer.items()
            ),
        }
        for option, agrees in agreements.items():
            if not agrees and self.load:
                raise ArfError(f"{option} differs from {self.load}, whose columns are fixed; leave it out")
            if not agrees:
                raise ArfError(f"{option} differs from {self.spec_file}; edit that file, or leave out --spec")
