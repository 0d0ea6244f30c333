"""Test-then-train: when each row is predicted, and when it is learnt."""

from collections import deque
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arf_fpga.checkpoint import Checkpoint
from arf_fpga.checkpoint.manifest import Schedule
from arf_fpga.coding.encoding import UNLABELLED, Rows
from arf_hdl.errors import ArfError
from arf_hdl.samples import Mode, Samples

# With more labels outstanding than this, a leaf's last label misleads more than it helps.
MOST_OUTSTANDING_LABELS = 2
PREDICT, LEARN = int(Mode.PREDICT), int(Mode.LEARN)  # NumPy is slow to take a flag


class Scheduler:
    """Learns each labelled row once `label_delay` more rows have been predicted.

    Only a random `label_fraction` of the labels arrive. That leaves recency on: the last label is then as
    old when a tree learns as when it predicts, so its own choice between the two predictors stays sound.
    """

    def __init__(
        self, label_delay: int = 0, *, label_fraction: float = 1.0, seed: int = 0, recency: bool = True
    ) -> None:
        if not isinstance(label_delay, int | np.integer):
            raise ArfError(f"label_delay must be a whole number of rows, not {label_delay!r}")
        if label_delay < 0:
            raise ArfError(f"label_delay must not be negative, not {label_delay}")
        if not 0 <= label_fraction <= 1:
            raise ArfError(f"label_fraction must be from 0 to 1, not {label_fraction}")
        self._delay, self._fraction = int(label_delay), float(label_fraction)
        self._wants_recency = bool(recency)
        # A child generator, since a built-in stream draws its rows from the same seed.
        self._random = np.random.default_rng(seed).spawn(1)[0]
        self._draws = 0
        self._waiting = _Queue()
        self.recency = int(Mode.RECENCY) if recency and label_delay <= MOST_OUTSTANDING_LABELS else 0

    @classmethod
    def resumed(cls, checkpoint: Checkpoint, **changes: Any) -> Self:
        """`changes` are arguments of the constructor; each that is absent or None stays as it was."""
        saved = checkpoint.progress.schedule
        given = {name: value for name, value in changes.items() if value is not None}
        scheduler = cls(**saved.model_dump(exclude={"draws"}) | given, seed=checkpoint.spec.learner.seed)
        # A row takes one draw.
        scheduler._random.bit_generator.advance(saved.draws)  # type: ignore[attr-defined]
        scheduler._draws = saved.draws
        scheduler._waiting.add(checkpoint.waiting)
        return scheduler

    @property
    def waiting(self) -> Rows | None:
        """The rows that are predicted, and not yet learnt."""
        return join(*self._waiting.pieces) if self._waiting.count else None

    def record(self) -> Schedule:
        return Schedule(
            label_delay=self._delay,
            label_fraction=self._fraction,
            recency=self._wants_recency,
            draws=self._draws,
        )

    def schedule(self, rows: Rows) -> Samples:
        """The samples for the stream's next rows. They give one result for each row."""
        if self._fraction < 1:
            arrives = self._random.random(len(rows.labels)) < self._fraction
            rows = Rows(rows.codes, np.where(arrives, rows.labels, UNLABELLED))
            self._draws += len(arrives)
        if self._delay:
            self._waiting.add(rows)
            return self._interleave(rows, self._waiting.take_all_but(self._delay))
        at_once = np.where(rows.labels == UNLABELLED, PREDICT, PREDICT | LEARN)
        if not self._waiting.count:
            return self._samples(rows, at_once)
        # A checkpoint that had a delay left these.
        overdue = self._waiting.take_all_but(0)
        return self._samples(join(overdue, rows), np.concatenate([_learning(overdue), at_once]))

    def _interleave(self, rows: Rows, due: Rows) -> Samples:
        """The last due row follows the last prediction, the one before it the one before, and so on."""
        predicted, learnt = len(rows.labels), len(due.labels)
        times = np.concatenate([np.arange(-predicted, 0), np.arange(-learnt, 0)])
        modes = np.concatenate([np.full(predicted, PREDICT), _learning(due)])
        order = times.argsort(kind="stable")
        both = join(rows, due)
        return self._samples(Rows(both.codes[order], both.labels[order]), modes[order])

    def _samples(self, rows: Rows, modes: NDArray[np.int_]) -> Samples:
        """Of the rows that have a mode."""
        if not modes.all():
            rows, modes = Rows(rows.codes[modes > 0], rows.labels[modes > 0]), modes[modes > 0]
        labels = np.where(modes & LEARN, rows.labels, 0)  # a prediction is never shown its answer
        return Samples(rows.codes, labels.astype(np.uint8), (modes | self.recency).astype(np.uint8))


class _Queue:
    """Of rows. It keeps them in the pieces that came, so that a step costs the same however many wait."""

    def __init__(self) -> None:
        self.pieces: deque[Rows] = deque()
        self.count = 0

    def add(self, rows: Rows) -> None:
        self.pieces.append(Rows(rows.codes.copy(), rows.labels.copy()))  # a view would keep its whole block
        self.count += len(rows.labels)

    def take_all_but(self, kept: int) -> Rows:
        """The oldest, which may be none."""
        taken: list[Rows] = []
        while not taken or self.count > kept:
            first, rest = self.pieces.popleft().split(max(self.count - kept, 0))
            if len(rest.labels):
                self.pieces.appendleft(rest)
            taken.append(first)
            self.count -= len(first.labels)
        return join(*taken)


def _learning(rows: Rows) -> NDArray[np.int_]:
    return np.where(rows.labels == UNLABELLED, 0, LEARN)


def join(*parts: Rows) -> Rows:
    return Rows(
        np.concatenate([part.codes for part in parts]), np.concatenate([part.labels for part in parts])
    )
