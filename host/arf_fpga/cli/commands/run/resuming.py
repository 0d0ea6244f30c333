"""The row of DATA at which a loaded forest continues."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click
import numpy as np

from arf_fpga.checkpoint.manifest import Seen
from arf_fpga.coding.encoding import Rows
from arf_fpga.evaluation.history import OPENING_ROWS, Fingerprint, History
from arf_hdl.errors import ArfError
from arf_hdl.spec import NominalFeature, Spec

_CONVINCING_ROWS = 16  # fewer may be equal by chance


class Resumption:
    """Passes over the rows of `blocks` that were seen before, and adds them to `history`.

    It holds back `live` rows only while they repeat the start of an earlier input.
    """

    def __init__(
        self,
        blocks: Iterator[Rows],
        history: History,
        checkpoint: Path,
        spec: Spec,
        limit: int | None,
        live: bool,
    ) -> None:
        self._is_live = live
        self._last_codes = np.array(
            [f.count if isinstance(f, NominalFeature) else np.iinfo(np.uint32).max for f in spec.features],
            np.uint32,
        )
        self._blocks, self._history, self._checkpoint, self._limit = blocks, history, checkpoint, limit

    def new_rows(self, start_row: int | None) -> Iterator[Rows]:
        name = self._history.name
        if start_row is not None:
            if (found := self._skip(start_row).rows) < start_row:
                raise ArfError(f"--start-row {start_row} is beyond the {found:,} rows in use of {name}")
            note = f"Starting at row {start_row:,} of {name}, as --start-row says."
        elif not (skipped := self._skip_seen()):
            note = f"{name} is new to {self._checkpoint}: starting at its first row."
        elif self._is_live or self._peek().rows:
            note = f"{self._checkpoint} has seen the first {skipped:,} rows of {name}: resuming after them."
        else:
            note = f"{self._checkpoint} has seen these {skipped:,} rows of {name}: there is nothing to learn."
        click.echo(note, err=True)
        self._history.passed_over = self._history.current.rows
        return self._blocks

    def _skip_seen(self) -> int:
        """DATA may be several earlier inputs end to end."""
        candidates = self._history.earlier[::-1]
        while seen := next(filter(self._peek().begins_like, candidates), None):
            candidates.remove(seen)
            self._skip_input(seen)
        return self._history.current.rows

    def _skip_input(self, seen: Seen) -> None:
        end = self._history.current.rows + seen.rows
        if self._limit is not None and self._limit < end:
            raise ArfError(
                f"--limit counts from the first row of {self._history.name}, and {self._checkpoint} has seen "
                f"{end:,} rows that begin as it does; raise it, or learn them again with --start-row 0"
            )
        found = self._skip(seen.rows)
        if found.rows < seen.rows:
            doubt = "is shorter"
        elif not found.equals(seen):
            doubt = "some differ"
        elif seen.rows < _CONVINCING_ROWS and seen.name != self._history.name:
            doubt = "so few may be equal by chance"
        else:
            return
        start, stop = end - seen.rows, self._history.current.rows
        raise ArfError(
            f"{self._history.name} resembles the {seen.rows:,} rows of {seen.name} that {self._checkpoint} "
            f"has seen, but {doubt}.\n"
            f"Give --start-row {stop} to pass over them, or --start-row {start} to learn them as new rows."
        )

    def _skip(self, count: int) -> Fingerprint:
        skipped = Fingerprint()
        for rows in self._take(count):
            skipped.add(self._as_then(rows))
            self._history.current.add(rows)
        return skipped

    def _peek(self) -> Fingerprint:
        opening, taken = Fingerprint(), []
        for rows in self._take(OPENING_ROWS):
            taken.append(rows)
            opening.add(self._as_then(rows))
            if self._is_live and not any(map(opening.begins_like, self._history.earlier)):
                break
        self._blocks = chain(taken, self._blocks)
        return opening

    def _as_then(self, rows: Rows) -> Rows:
        """A category that makes the forest grow now was read as missing before."""
        return rows._replace(codes=rows.codes * (rows.codes <= self._last_codes))

    def _take(self, count: int) -> Iterator[Rows]:
        while count and (block := next(self._blocks, None)) is not None:
            rows, rest = block.split(count)
            if len(rest.labels):
                self._blocks = chain([rest], self._blocks)
            count -= len(rows.labels)
            yield rows
