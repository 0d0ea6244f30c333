"""Runs the commands of the request stream on the core, and writes the reply stream."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from arf_boards.link.protocol import MAX_COUNT, WORD_BYTES, Items, Operation
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import pack, select
from arf_hdl.gateware.parts.queue import outstanding
from arf_hdl.geometry import index_bits
from arf_hdl.wire import Widths, beat_bytes, flat


def _view(widths: Widths, bits: Value) -> data.View:
    layout = data.StructLayout({name: sum(flat({name: field})) for name, field in widths.items()})
    return layout(bits[: layout.size])


def _shift_in(register: Value, byte: Value) -> Any:
    return register.eq(Cat(register[8:], byte))


class _Countdown:
    """Counts bytes. It ends below zero, so that `last` is a register and needs no comparison."""

    def __init__(self, name: str, most: int) -> None:
        self._left = Signal(signed(index_bits(most) + 2), name=name)
        self.last = self._left[-1]

    def start(self, size: int) -> Any:
        return self._left.eq(size - 2)

    def start_for(self, operation: Value, sizes: list[int]) -> Any:
        return self._left.eq(select(operation, [size - 2 & 2 ** len(self._left) - 1 for size in sizes]))

    def step(self) -> Any:
        return self._left.eq(self._left - 1)


class Executor(wiring.Component):
    """Takes and gives a byte a clock at most. A command's items overlap in the core, but commands do not.

    Each command's replies end with a zero byte, which tells the host that its requests have left the buffer.
    `busy` is low when nothing will happen until more requests come.
    """

    def __init__(self, layouts: Layouts) -> None:
        self._layouts, self._items = layouts, Items(layouts.geometry)
        super().__init__(
            {
                "requests": In(stream.Signature(8)),
                "replies": Out(stream.Signature(8, always_ready=True)),
                "samples": Out(stream.Signature(layouts.sample)),
                "results": In(stream.Signature(layouts.result)),
                "state_requests": Out(stream.Signature(layouts.state_request)),
                "state_replies": In(stream.Signature(layouts.state_reply)),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, items, requests = Module(), self._items, self.requests
        sizes = [items.request_bytes(operation) for operation in Operation]
        operation, count = Signal(range(len(Operation))), Signal(range(MAX_COUNT + 1))
        item = Signal(8 * max(sizes), reset_less=True)
        place_bytes = Signal(8 * beat_bytes(items.place), reset_less=True)
        place = _view(items.place, place_bytes)
        sample = _view(items.sample, item[-8 * beat_bytes(items.sample) :])
        self._offer(m, operation, sample, item[-8 * WORD_BYTES :], place)

        left = _Countdown("request_bytes", max(*sizes, beat_bytes(items.place)))
        of_state, row_ends, asked, finishing = operation >= Operation.READ, Signal(), Signal(), Signal()
        settled = self._reply(m, operation, asked, finishing)
        m.d.sync += [row_ends.eq(place.word == place.last_word), self.busy.eq(~requests.ready | ~settled)]
        with m.FSM():
            with m.State("operation"):
                m.d.comb += requests.ready.eq(1)
                with m.If(requests.valid):
                    m.d.sync += operation.eq(requests.payload)
                    m.next = "count"
            with m.State("count"):
                m.d.comb += requests.ready.eq(1)
                m.d.sync += [count.eq(requests.payload), left.start(beat_bytes(items.place))]
                with m.If(requests.valid & of_state):
                    m.next = "place"
                with m.Elif(requests.valid):
                    m.next = "next"
            with m.State("place"):
                self._gather(m, place_bytes, left, then="next")
            with m.State("next"):
                m.d.sync += [count.eq(count - 1), left.start_for(operation, sizes)]
                with m.If(count == 0):
                    m.next = "drain"
                with m.Elif(operation == Operation.READ):
                    m.next = "word"
                with m.Else():
                    m.next = "item"
            with m.State("item"):
                self._gather(m, item, left, then="choose")
            with m.State("choose"):
                with m.If(of_state):
                    m.next = "word"
                with m.Else():
                    m.next = "sample"
            with m.State("sample"):
                m.d.comb += self.samples.valid.eq(1)
                with m.If(self.samples.ready):
                    m.next = "step"
            with m.State("word"):
                m.d.comb += self.state_requests.valid.eq(1)
                with m.If(self.state_requests.ready):
                    m.next = "step"
            with m.State("step"):
                m.d.comb += asked.eq(of_state | sample.predict)
                m.d.sync += place.word.eq(Mux(row_ends, 0, place.word + 1))
                with m.If(row_ends):
                    m.d.sync += place.row.eq(place.row + 1)
                m.next = "next"
            with m.State("drain"):
                with m.If(settled):
                    m.next = "finish"
            with m.State("finish"):
                m.d.comb += finishing.eq(1)
                m.next = "operation"
        return m

    def _gather(self, m: Module, register: Signal, left: _Countdown, then: str) -> None:
        m.d.comb += self.requests.ready.eq(1)
        with m.If(self.requests.valid):
            m.d.sync += [_shift_in(register, self.requests.payload), left.step()]
            with m.If(left.last):
                m.next = then

    def _offer(self, m: Module, operation: Value, sample: data.View, word: Value, place: data.View) -> None:
        layouts = self._layouts
        address = {name: place[name] for name in layouts.state.address_widths}
        request = address | {"data": word, "write": operation == Operation.WRITE}
        m.d.comb += [
            self.samples.payload.eq(
                pack(layouts.sample, {name: sample[name] for name in self._items.sample})
            ),
            self.state_requests.payload.eq(pack(layouts.state_request, request)),
        ]

    def _reply(self, m: Module, operation: Value, asked: Value, finishing: Value) -> Value:
        """Turns the core's answers into bytes. Returns whether all that was `asked` has been answered."""
        sizes = [self._items.reply_bytes(operation) for operation in Operation]
        answer, left = Signal(8 * max(sizes), reset_less=True), _Countdown("reply_bytes", max(sizes))
        result = Signal(8 * beat_bytes(self._items.result))
        fields = _view(self._items.result, result)
        m.d.comb += [fields[name].eq(self.results.payload[name]) for name in ("label", "scores")]

        shifting, answered, settled = Signal(), Signal(), Signal()
        m.d.comb += [
            self.results.ready.eq(~shifting),
            self.state_replies.ready.eq(~shifting),
            self.replies.valid.eq(shifting | finishing),
            self.replies.payload.eq(answer[:8]),
        ]
        with m.If(shifting):
            m.d.sync += [answer.eq(answer[8:]), left.step(), shifting.eq(~left.last), answered.eq(left.last)]
        with m.Else():
            arrives, silent = self.results.valid | self.state_replies.valid, operation == Operation.WRITE
            m.d.sync += [
                # The core holds a payload at zero unless it is valid. That also gives the closing byte.
                answer.eq(result | self.state_replies.payload.data),
                left.start_for(operation, sizes),
                shifting.eq(arrives & ~silent),
                answered.eq(arrives & silent),
            ]
        m.d.sync += settled.eq(outstanding(m, "unanswered", MAX_COUNT, asked, answered) == 0)
        return settled
