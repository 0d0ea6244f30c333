"""What every backend does whose forest is on a board, and so can be lost."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from arf_boards.link.protocol import Identity
from arf_hdl.errors import ArfError, BoardReset
from arf_hdl.state.layout import StateLayout
from arf_hdl.wire import Access
from arf_sim.core_driver import CoreDriver

T = TypeVar("T")

_MOST_SECONDS = 86_400


class BoardDriver(CoreDriver):
    """After `BoardReset`, the forest is a fresh one. A `process` or `write_state` that ends in any other
    exception may have been carried out in part, so the next call raises `BoardReset` unless it is a
    `write_state`. `close` frees the board and leaves the forest on it, where the next call finds it.
    """

    def __init__(self, layout: StateLayout, lanes: int, name: str) -> None:
        super().__init__(layout, lanes)
        self._name = name
        self._lost = self._unsure = False

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _start_afresh(self) -> None:
        """Resets the forest on the board."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _guarded(self, transfer: Callable[[], T], *, changes: bool) -> T:
        try:
            if self._unsure:
                raise BoardReset(
                    f"a transfer to {self._name} was cut short, so the forest is lost; load a checkpoint"
                )
            if self._lost:
                self._start_afresh()
                self._restart_counters()
            self._lost, self._unsure = False, changes
            replies = transfer()
        except BoardReset:
            self._lost, self._unsure = True, False
            raise
        self._unsure = False
        return replies

    def _access(self, accesses: Sequence[Access]) -> NDArray[np.uint32]:
        return self._guarded(partial(self._transfer, accesses), changes=accesses[0].words is not None)

    def _replace_state(self, accesses: Sequence[Access]) -> None:
        transfer = partial(self._transfer, accesses)
        self._lost, self._unsure = self._lost or self._unsure, False
        try:
            self._guarded(transfer, changes=True)
        except BoardReset:
            self._guarded(transfer, changes=True)  # what the board lost was to be replaced anyway


def require_identity(found: Identity, wanted: Identity, board: str) -> None:
    if found.specification != wanted.specification:
        raise ArfError(
            f"{board} has another specification (hash {found.specification.hex()}, not "
            f"{wanted.specification.hex()}); pass its own with --spec, or build and flash this one"
        )
    if found.gateware != wanted.gateware:
        raise ArfError(f"{board} was built by another version of arf-fpga; build and flash it again")


def require_timeout(seconds: float) -> None:
    if not 0 < seconds <= _MOST_SECONDS:
        raise ArfError(f"timeout must be above 0 and at most {_MOST_SECONDS} seconds, not {seconds!r}")
