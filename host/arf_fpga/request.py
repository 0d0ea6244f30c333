"""From the shared options to a specification and its rows."""

import logging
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
from arf_fpga.coding.encoding import Encoder, Rows
from arf_fpga.data.opening import given_reading, is_binary_by_default, open_source
from arf_fpga.data.source import Source
from arf_fpga.specifying.from_source import Roles, infer_from_source
from arf_fpga.specifying.spares import with_adoptions, with_spares, with_usual_spares
from arf_hdl.errors import ArfError
from arf_hdl.spec import Hardware, Learner, Spec
from arf_hdl.spec.presets import choose_settings
from arf_hdl.state.banks import require_statistics_on_chip

logger = logging.getLogger(__name__)

_USUAL_CARD = "alveo-u55c"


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
    keep: tuple[str, ...] = ()
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    title_rows: int | None = None
    missing: tuple[str, ...] = ()
    spare_classes: int | None = None
    spare_categories: int | None = None
    grow: bool | None = None
    load: Path | None = None

    @cached_property
    def target(self) -> Board | None:
        named = self.board is not None or self.family is not None or self.budget
        return choose_board(self.board, self.family, self.budget) if named else None

    def board_for(self, *cores: Hardware) -> Board:
        """What to estimate for: the target, or else the usual board that has the memory of such cores."""
        is_external = any(core.statistics_banks for core in cores)
        return self.target or choose_board(_USUAL_CARD if is_external else None)

    @property
    def board_baud(self) -> int | None:
        return self.target.kit.baud if self.target and self.target.kit else None

    @cached_property
    def checkpoint(self) -> Checkpoint | None:
        return None if self.load is None else Checkpoint.load(self.load)

    @contextmanager
    def open(
        self, *, all_rows: bool = False, must_fit: bool = True, spares: bool = False, live: bool = False
    ) -> Iterator[tuple[Spec, Source]]:
        """`all_rows` says that the command reads every row, unless --limit is given.

        With `spares`, an inferred specification has the usual spare codes. With `live`, the rows of a pipe
        come as they arrive, and a specification that is inferred from their head has those codes too.
        """
        if self.data is None:
            raise ArfError("DATA is missing: name a file, - for standard input, or a built-in stream")
        saved = self._saved()
        learner, hardware = choose_settings(saved, self.preset, self.settings())
        with open_source(
            self.data,
            seed=learner.seed,
            given=given_reading(
                self.header, self.separator, self.decimal, self.encoding, self.title_rows, self.missing
            ),
            saved=saved,
            binary=is_binary_by_default(self.data, self.preset, saved)
            if self.binary is None
            else self.binary,
            replay=all_rows and saved is None and self.limit is None,
            live=live,
        ) as source:
            if saved is None:
                spec = self._inferred(source, learner, hardware, spares)
            else:
                self._require_agreement(saved, source)
                marks = {"missing": source.reading.missing or saved.reading.missing}
                spec = saved.with_fields(reading=saved.reading.model_copy(update=marks))
            if source.pipe:
                source.pipe.is_followed = True
            yield self._checked(spec, must_fit), source

    def _inferred(self, source: Source, learner: Learner, hardware: Hardware, spares: bool) -> Spec:
        is_head = source.pipe is not None
        roles = Roles(
            self.label,
            self.ignore,
            self.nominal,
            self.integer,
            is_partial=is_head or bool(self.spare_classes),
            is_head=is_head,
            keep=self.keep,
        )
        spec = infer_from_source(source, roles, learner, hardware)
        if spares or is_head:
            spec = with_usual_spares(spec, complete=source.categories)
        if is_head:
            logger.warning(
                "%s goes on: the specification is inferred from the rows so far (%s), with spare codes for "
                "new classes and categories; --spec makes a run repeatable",
                source.name,
                f"{source.count_rows():,}",
            )
        return self._with_spares(spec)

    def spec(self, *, must_fit: bool = True, spares: bool = False) -> Spec:
        """For the commands that need no rows."""
        if self.data is not None:
            with self.open(must_fit=must_fit, spares=spares) as (spec, _):
                return spec
        if (saved := self._saved()) is None:
            raise ArfError("name DATA to infer a specification from, or give one with --spec")
        self._require_agreement(saved, None)
        return self._checked(saved, must_fit)

    def rows(
        self, spec: Spec, source: Source, default_limit: int | None = None, encoder: Encoder | None = None
    ) -> Iterator[Rows]:
        """Pass an `encoder` to learn from it what spare codes are called."""
        blocks = (encoder or Encoder(spec)).read(source, self.limit or default_limit)
        # Read now, so that the wrong file is refused before a simulator is built or an output is opened.
        first = next(blocks, None)
        if first is None:
            raise ArfError(f"{source.name} has no rows")
        return chain([first], blocks)

    def _saved(self) -> Spec | None:
        """That of --spec or --load, as the other options change it."""
        loaded = self.checkpoint.spec if self.checkpoint else None
        spec = loaded if self.spec_file is None else Spec.load(self.spec_file)
        if spec is None:
            return None
        spec = spec.with_settings(*choose_settings(spec, self.preset, self.settings()))
        if loaded is None or self.load is None:
            return self._with_spares(spec)
        if self.spare_classes is not None or self.spare_categories is not None:
            raise ArfError(f"the spare codes of {self.load} are fixed; the model adds more with --grow")
        spec = with_adoptions(spec, loaded)
        require_same_forest(loaded, spec, self.load)
        return self._with_spares(spec)

    def _with_spares(self, spec: Spec) -> Spec:
        spec = with_spares(spec, self.spare_classes, self.spare_categories)
        return spec if self.grow is None else spec.with_fields(grow=self.grow)

    def protect_inputs(self, output: Path | None) -> None:
        if output is None or not output.is_file():
            return
        for source in (self.data, self.spec_file):
            file = 0 if source == "-" else source  # the descriptor of standard input
            if file is not None and os.path.exists(file) and os.path.samefile(file, output):  # noqa: PTH110, PTH121
                raise ArfError(f"{output} is an input of this command; write to another file")

    def _checked(self, spec: Spec, must_fit: bool) -> Spec:
        if self.target and self.target.kit:
            require_statistics_on_chip(spec)
        if must_fit and self.target:
            from arf_boards.estimate.refusal import require_room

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
            "--keep": all(name(column) in kinds for column in self.keep),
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
