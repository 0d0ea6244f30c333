"""The commands of the request stream."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arf_boards.link.protocol import MAX_COUNT, Items, Operation
from arf_hdl.bitfields import pack_fields
from arf_hdl.samples import Samples
from arf_hdl.wire import Access, beat_bytes, flat

# Room in a buffer is won back a command at a time, so a few must be under way to keep the line full.
_COMMANDS_IN_BUFFER = 8


class Command(NamedTuple):
    request: bytes
    reply_bytes: int  # without the byte that closes it


class Commands:
    """Cuts work into commands that suit a board's buffers."""

    def __init__(self, items: Items, buffer_bytes: int) -> None:
        self._items, self._command_bytes = items, buffer_bytes // _COMMANDS_IN_BUFFER

    def for_samples(self, operation: Operation, samples: Samples) -> Iterator[Command]:
        beats = self._items.pack_samples(samples, tags=np.zeros(len(samples.modes), np.uint8))
        predicts, result_bytes = samples.predicts, self._items.reply_bytes(operation)
        most = self._most_items(operation)
        for start in range(0, len(beats), most):
            part = beats[start : start + most]
            results = int(predicts[start : start + most].sum())
            yield Command(bytes([operation, len(part)]) + part.tobytes(), results * result_bytes)

    def for_access(self, access: Access) -> Iterator[Command]:
        """The board steps through a member's rows, so a gap or another member takes a new command."""
        items, words = self._items, access.words
        operation = Operation.READ if words is None else Operation.WRITE
        most, addresses = self._most_items(operation), items.state.addresses(access.region, access.rows)
        word, row, member, _ = addresses.T
        breaks = np.flatnonzero((np.diff(member) != 0) | (np.diff(row) != (word[1:] == 0))) + 1
        runs = [
            (start, min(most, end - start))
            for first, end in pairwise([0, *breaks.tolist(), len(addresses)])
            for start in range(first, end, most)
        ]
        last_word = np.full(len(runs), items.state[access.region].words - 1)
        columns = [*addresses[[start for start, _ in runs]].T, last_word]
        places = pack_fields(columns, flat(items.place), beat_bytes(items.place))
        for (start, count), place in zip(runs, places, strict=True):
            data = b"" if words is None else words[start : start + count].astype("<u4").tobytes()
            request = bytes([operation, count]) + place.tobytes() + data
            yield Command(request, count * items.reply_bytes(operation))

    def _most_items(self, operation: Operation) -> int:
        widest = max(self._items.request_bytes(operation), self._items.reply_bytes(operation))
        return min(max(self._command_bytes // widest, 1), MAX_COUNT)
