"""Test-then-train: when each row is predicted, and when it is learnt."""

from typing import Any, Self

import numpy as np

from arf_fpga.checkpoint import Checkpoint
from arf_fpga.checkpoint.manifest import Schedule
from arf_fpga.coding.encoding import UNLABELLED, Rows
from arf_hdl.errors import ArfError
from arf_hdl.samples import Mode, Samples

# With more labels outstanding than this, a leaf's last label misleads more than it helps.
MOST_OUTSTANDING_LABELS = 2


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
        self.waiting: Rows | None = None
        self.recency = int(Mode.RECENCY) if recency and label_delay <= MOST_OUTSTANDING_LABELS else 0

    @classmethod
    def resumed(cls, checkpoint: Checkpoint, **changes: Any) -> Self:
        """`changes` are arguments of the constructor; each that is absent or None stays as it was."""
        saved, waiting = checkpoint.progress.schedule, checkpoint.waiting
        given = {name: value for name, value in changes.items() if value is not None}
        scheduler = cls(**saved.model_dump(exclude={"draws"}) | given, seed=checkpoint.spec.learner.seed)
        # A row takes one draw.
        scheduler._random.bit_generator.advance(saved.draws)  # type: ignore[attr-defined]
        scheduler._draws, scheduler.waiting = saved.draws, waiting if len(waiting.labels) else None
        return scheduler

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
        if self.waiting is None or (late := len(self.waiting.labels) - self._delay) <= 0:
            return self._interleave(rows)
        # The delay is shorter than when these rows were saved.
        overdue, waiting = self.waiting.split(late)
        self.waiting = waiting if self._delay else None
        labelled = Rows(*(array[overdue.labels != UNLABELLED] for array in overdue))
        first = self._samples(labelled, np.full(len(labelled.labels), Mode.LEARN))
        then = self._interleave(rows)
        return Samples._make(np.concatenate([first[n], then[n]]) for n in range(len(first)))

    def _interleave(self, rows: Rows) -> Samples:
        if self._delay == 0:
            modes = np.where(rows.labels == UNLABELLED, Mode.PREDICT, Mode.PREDICT | Mode.LEARN)
            return self._samples(rows, modes)
        known = rows if self.waiting is None else join(self.waiting, rows)
        self.waiting = Rows(known.codes[-self._delay :], known.labels[-self._delay :])

        predicted = np.arange(len(known.labels) - len(rows.labels), len(known.labels))
        order = np.column_stack([predicted, predicted - self._delay]).ravel()
        modes = np.tile([Mode.PREDICT, Mode.LEARN], len(predicted))
        wanted = (modes == Mode.PREDICT) | ((order >= 0) & (known.labels[order.clip(0)] != UNLABELLED))
        return self._samples(Rows(known.codes[order[wanted]], known.labels[order[wanted]]), modes[wanted])

    def _samples(self, rows: Rows, modes: np.ndarray) -> Samples:
        labels = np.where(modes & Mode.LEARN, rows.labels, 0)  # a prediction is never shown its answer
        return Samples(rows.codes, labels.astype(np.uint8), (modes | self.recency).astype(np.uint8))


def join(*parts: Rows) -> Rows:
    return Rows(
        np.concatenate([part.codes for part in parts]), np.concatenate([part.labels for part in parts])
    )
