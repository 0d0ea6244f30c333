"""Which rows a forest has seen, so that it can tell the same data from new data."""

import zlib
from collections.abc import Sequence
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from arf_fpga.checkpoint.manifest import Seen
from arf_fpga.coding.encoding import Rows

OPENING_ROWS = 1024
_LANDMARKS = 16
_MOST_INPUTS = 1000


class Fingerprint:
    """Of some rows as they are coded, so that a file's name, format and ignored columns do not matter."""

    def __init__(self) -> None:
        self.rows = 0
        self._digest = sha256()
        self._opening: list[int] = []

    def add(self, rows: Rows) -> None:
        words = _words(rows)
        self._opening += map(zlib.crc32, words[: OPENING_ROWS - len(self._opening)])
        self._digest.update(words.data)
        self.rows += len(words)

    def equals(self, seen: Seen) -> bool:
        return self._digest.hexdigest() == seen.sha256

    def begins_like(self, seen: Seen) -> bool:
        """True also of a copy that is longer or shorter, or has a few rows edited."""
        agreements = [self._opening[row] == crc for row, crc in seen.landmarks if row < len(self._opening)]
        return 2 * sum(agreements) > len(agreements)

    def record(self, name: str) -> Seen:
        # Distinct rows, since a run of equal ones, as from an idle sensor, could begin any file.
        landmarks = [(self._opening.index(crc), crc) for crc in [*dict.fromkeys(self._opening)][:_LANDMARKS]]
        return Seen(name=name, rows=self.rows, sha256=self._digest.hexdigest(), landmarks=landmarks)


class History:
    """The earlier inputs, and the one called `name` from its first row to the latest that was passed."""

    def __init__(self, name: str, earlier: Sequence[Seen] = ()) -> None:
        self.name = name.encode(errors="replace").decode()  # a file's name need not be valid text
        self.earlier = list(earlier)
        self.current = Fingerprint()
        self.passed_over = 0  # of its rows

    def records(self) -> list[Seen]:
        """The current input takes the place of its own earlier versions."""
        others = [seen for seen in self.earlier if not self.current.begins_like(seen)]
        nothing_learnt = self.current.rows == self.passed_over
        if nothing_learnt and (others != self.earlier or not self.current.rows):
            return self.earlier  # which may know more of this input's rows
        return [*others, self.current.record(self.name)][-_MOST_INPUTS:]


def _words(rows: Rows) -> NDArray[np.uint32]:
    """The codes and then the label of each row. Checkpoints hold digests of these very bytes."""
    words = np.empty((len(rows.labels), rows.codes.shape[1] + 1), "<u4")
    words[:, :-1], words[:, -1] = rows
    return words
