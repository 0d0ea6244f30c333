"""The state port's way to the rows in external memory."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, stream
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.layouts import Layouts, struct
from arf_hdl.gateware.parts.logic import pack, select, words_of
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import outstanding, queue
from arf_hdl.gateware.state_port.port import StatePort
from arf_hdl.state.regions import WORD_BITS


def request_layout(layouts: Layouts) -> data.Layout:
    fields = {name: layouts.store_access[name].shape for name in ("address", "word")}
    return struct(**fields, data=WORD_BITS, write=1, store=1)


class StateAccess(Block):
    """Turns each `access` to the statistics into one of the store's, and puts its answer among the replies.

    `issued` marks every request, in the clock of its `access`. The port's `on_time` reply to one that went to
    the store is held back until the `answer` comes, which also stops the port from running too far ahead.
    """

    def __init__(self, layouts: Layouts) -> None:
        replies = stream.Signature(layouts.state_reply)
        super().__init__(
            layouts,
            issued=In(1),
            access=In(layouts.access),
            accesses=Out(stream.Signature(layouts.store_access)),
            answer=In(layouts.store_answer),
            on_time=In(replies),
            replies=Out(replies),
            busy=Out(1),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        layouts, access = self.layouts, self.access
        depth = StatePort.reply_queue(layouts)
        p.issued = self.issued
        p.mine = self.issued & access.valid & (access.region == layouts.state.number("statistics"))
        request = {name: access[name] for name in ("word", "data", "write", "store")}
        address = access.member * layouts.banks.member_rows + access.row
        p.request = pack(request_layout(layouts), request | {"address": address})
        p.advance()

        requests = queue(m, "requests", depth, p.mine, p.request)
        self._gather(m, requests)
        answered = p.mine & (p.request.store | ~p.request.write)
        m.d.comb += self.busy.eq(outstanding(m, "asked", depth, answered, self.answer.valid).any())
        self._reply(m, queue(m, "kinds", depth, p.issued, struct(late=1)(answered)), depth)

    def _gather(self, m: Module, requests: stream.Interface) -> None:
        """A row that is written replaces the old one with its last word. A read asks once for each word."""
        request, accesses = requests.payload, self.accesses
        row, access = Signal(self.layouts.counters), Signal.like(accesses.payload)
        m.d.comb += [
            requests.ready.eq(accesses.ready | ~accesses.valid),
            accesses.payload.eq(access),
            accesses.payload.addend.eq(Mux(access.write, row, 0)),
            accesses.payload.client.eq(self.geometry.lanes),
        ]
        with m.If(requests.ready):
            m.d.sync += accesses.valid.eq(requests.valid & (request.store | ~request.write))
        with m.If(requests.ready & requests.valid):
            m.d.sync += [
                access.address.eq(request.address),
                access.word.eq(request.word),
                Cat(access.write, access.blank).eq(request.write.replicate(2)),
            ]
            for number, word in enumerate(words_of(row.as_value())):
                with m.If(request.write & (request.word == number)):
                    m.d.sync += word.eq(request.data)

    def _reply(self, m: Module, kinds: stream.Interface, depth: int) -> None:
        answer, on_time, replies = self.answer, self.on_time, self.replies
        word = Signal(self.layouts.state_reply, reset_less=True)
        found = Signal()
        m.d.sync += [
            word.eq(Mux(answer.write, 0, select(answer.word, words_of(answer.row.as_value())))),
            found.eq(answer.valid),
        ]
        words, late, given = queue(m, "words", depth, found, word), kinds.payload.late, Signal()
        m.d.comb += [
            replies.valid.eq(on_time.valid & kinds.valid & (words.valid | ~late)),
            replies.payload.eq(Mux(late, words.payload, on_time.payload)),
            given.eq(replies.valid & replies.ready),
            on_time.ready.eq(given),
            kinds.ready.eq(given),
            words.ready.eq(given & late),
        ]
