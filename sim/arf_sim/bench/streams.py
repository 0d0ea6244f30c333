"""Drives and watches a pair of the core's AXI4-Stream ports from cocotb."""

from collections.abc import AsyncIterator, Iterator, Sequence
from random import Random
from typing import Any

from cocotb.triggers import RisingEdge


class Channel:
    """The streams `s_<name>` and `m_<name>`. `pauses` is the share of clocks that either side sits out.

    It fails after `patience` clocks without a transfer.
    Pauses come in runs, so that queues both fill and run dry. Reading an output that is X raises an error.
    """

    def __init__(self, dut: Any, name: str, pauses: float, seed: int, patience: int) -> None:
        self.pauses, self._patience = pauses, patience
        self.cycles = 0
        self._clock = dut.aclk
        self._random = Random(seed)
        signals = ("data", "valid", "ready", "last") if name == "axis" else ("data", "valid", "ready")
        self._in = {signal: getattr(dut, f"s_{name}_t{signal}") for signal in signals}
        self._out = {signal: getattr(dut, f"m_{name}_t{signal}") for signal in signals}
        self._payload = [signal for signal in ("data", "last") if signal in signals]
        for signal in self._payload:
            self._in[signal].value = 0
        self.rest()

    def rest(self) -> None:
        self._in["valid"].value = self._out["ready"].value = 0

    async def exchange(
        self, beats: Sequence[tuple[int, ...]], replies: int
    ) -> AsyncIterator[tuple[int, ...]]:
        """Sends `beats`, each its tdata and any tlast, and yields the `replies` that come back."""
        edge = RisingEdge(self._clock)
        sent = waited = 0
        offering = False
        held = None
        idle, stalled = self._pause_runs(), self._pause_runs()
        while sent < len(beats) or replies:
            if not offering and sent < len(beats) and not next(idle):
                offering = True
                for signal, value in zip(self._payload, beats[sent], strict=True):
                    self._in[signal].value = value
            ready = not next(stalled)
            self._in["valid"].value, self._out["ready"].value = offering, ready
            await edge
            self.cycles += 1
            waited += 1

            if offering and self._in["ready"].value:
                offering, sent, waited = False, sent + 1, 0
            reply = (
                tuple(int(self._out[s].value) for s in self._payload) if self._out["valid"].value else None
            )
            assert held in (None, reply), "the core changed or withdrew a beat before it was taken"
            held = None if ready else reply
            if reply and ready:
                assert replies, "the core sent a beat too many"
                replies, waited = replies - 1, 0
                yield reply
            assert waited < self._patience, f"the core took and gave nothing for {waited} clocks"
        self.rest()

    def _pause_runs(self) -> Iterator[bool]:
        while True:
            pausing = self._random.random() < self.pauses
            yield from [pausing] * self._random.choice((1, 1, 1, 2, 5, 20, 150))
