"""An Alveo card as a backend."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arf_boards.alveo.interface import Items, Operation, Report
from arf_boards.link.protocol import Identity
from arf_fpga.backends.board_driver import BoardDriver, require_identity, require_timeout
from arf_fpga.backends.xrt.calls import Batch, Calls
from arf_fpga.backends.xrt.runtime import Runtime, card_number_or_address
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry
from arf_hdl.samples import Results, Samples
from arf_hdl.spec import Spec
from arf_hdl.wire import Access, beat_bytes

BUFFER_BYTES = 2**19  # 16,384 Electricity samples


class XrtForest(BoardDriver):
    """A forest on a card. Opening loads `xclbin` unless the card has it already, and resets the forest.

    `device` is a card's number or its PCIe address. `timeout` is in seconds, for one call of the kernel.
    `cycles` counts the kernel's clocks in `process` and for single rows, with its waits for memory.
    """

    step_rows = 2**16  # several calls' worth, so that the host's work and the card's overlap

    def __init__(
        self,
        spec: Spec,
        *,
        xclbin: str | os.PathLike[str] | None = None,
        device: int | str = 0,
        timeout: float = 10.0,
    ) -> None:
        if xclbin is None:
            raise ArfError(
                "the xrt backend needs an --xclbin; make one with `arf-fpga build --board alveo-u55c`"
            )
        if not Path(xclbin).is_file():
            raise ArfError(
                f"there is no file {xclbin}; name the arf.xclbin in the folder of `arf-fpga build`"
            )
        require_timeout(timeout)
        device = card_number_or_address(device)
        self._xclbin, self._identity, self._items = Path(xclbin), Identity.of(spec), Items(Geometry(spec))
        super().__init__(self._items.state, spec.hardware.lanes, f"card {device}")
        self.latencies: Counter[int] = Counter()  # stays empty, since the kernel times only whole calls
        connect = partial(Runtime, self._xclbin.absolute(), device)
        self._calls = Calls(self._items, connect, self._check, BUFFER_BYTES, timeout)
        try:
            self._start_afresh()
        except BaseException:
            self.close()
            raise

    @property
    def cycles(self) -> int:
        return self._calls.cycles

    def close(self) -> None:
        self._calls.close()

    def process(self, samples: Samples) -> Results:
        samples.check(len(self._items.geometry.input_bits))
        before = self.cycles
        parts = self._guarded(lambda: self._results(samples), changes=True)
        self._note_work(self.cycles - before)
        return Results(*map(np.concatenate, zip(*parts, strict=True)))

    def _results(self, samples: Samples) -> list[Results]:
        replies = self._calls.exchange(Operation.SAMPLES, self._sample_batches(samples))
        return [self._items.unpack_results(beats)[0] for beats in replies]

    def _sample_batches(self, samples: Samples) -> Iterator[Batch]:
        most = self._calls.capacity(Operation.SAMPLES)
        for start in range(0, len(samples.modes) or 1, most):
            part = samples.part(start, start + most)
            beats = self._items.pack_samples(part, tags=np.zeros(len(part.modes), np.uint8))
            yield Batch(beats, int(part.predicts.sum()))

    def _exchange_rows(self, accesses: Sequence[Access]) -> NDArray[np.uint32]:
        before = self._calls.state_cycles
        words = self._access(accesses)
        self._calls.cycles += self._calls.state_cycles - before
        return words

    def _transfer(self, accesses: Sequence[Access]) -> NDArray[np.uint32]:
        replies = self._calls.exchange(Operation.STATE, self._state_batches(accesses))
        return np.concatenate(list(replies)).view("<u4").ravel()

    def _state_batches(self, accesses: Sequence[Access]) -> Iterator[Batch]:
        most = self._calls.capacity(Operation.STATE)
        waiting = np.empty((0, beat_bytes(self._items.state_request)), np.uint8)
        for piece in self._pieces(accesses, most):
            waiting = np.concatenate([waiting, self._items.pack_state_requests(*piece)])
            while len(waiting) > most:
                yield Batch(waiting[:most], most)
                waiting = waiting[most:]
        yield Batch(waiting, len(waiting))

    def _start_afresh(self) -> None:
        self._calls.reset()

    def _check(self, report: Report) -> None:
        found = self._identity._replace(
            specification=report.specification.to_bytes(8, "little"),
            gateware=report.gateware.to_bytes(4, "little"),
        )
        require_identity(found, self._identity, str(self._xclbin))
        self._lanes = report.lanes
