"""Reads, adds to and writes rows, with many under way."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.external.bank import Bank, place_of
from arf_hdl.gateware.external.directory import SOURCE, Directory
from arf_hdl.gateware.external.interface import banks_signature, each_bank
from arf_hdl.gateware.layouts import Layouts, struct
from arf_hdl.gateware.parts.logic import add_elements, elements, pack, select
from arf_hdl.gateware.parts.memory import Rows
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.parts.queue import outstanding, queue
from arf_hdl.geometry import index_bits
from arf_hdl.state.banks import WINDOW
from arf_hdl.timing import READ_LATENCY


def pending_layout(layouts: Layouts) -> data.Layout:
    return struct(access=layouts.store_access, source=SOURCE, bank=index_bits(layouts.banks.count))


class Updater(Block):
    """Carries out one of `accesses` a clock, in order, and gives an `answer` with the row that each leaves.

    None waits for an earlier one to the same row: the last `WINDOW` rows written stay on chip, and any older
    write has been confirmed, since fewer accesses than that are ever open. `busy` is high while one is.
    """

    def __init__(self, layouts: Layouts) -> None:
        super().__init__(
            layouts,
            accesses=In(stream.Signature(layouts.store_access)),
            answer=Out(layouts.store_answer),
            banks=Out(banks_signature(layouts.banks.count)),
            error=Out(1),
            cleared=Out(1),
            busy=Out(1),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        self._banks = [Bank(self.layouts) for _ in range(self.layouts.banks.count)]
        for number, (bank, port) in enumerate(zip(self._banks, each_bank(self.banks), strict=True)):
            m.submodules[f"bank{number}"] = bank
            wiring.connect(m, bank.port, wiring.flipped(port))
            with m.If(bank.failed):
                m.d.sync += self.error.eq(1)

        taken, retired = self.accesses.valid & self.accesses.ready, Signal()
        under_way = outstanding(m, "under_way", WINDOW, taken, retired)
        m.d.comb += [
            self.accesses.ready.eq(self.cleared & (under_way != WINDOW - 1)),
            self.busy.eq(under_way.any()),
        ]
        p.taken, p.access = taken, self.accesses.payload
        p.advance()
        m.d.comb += retired.eq(self._retire(m, self._apply(m, self._look_up(m, p))))

    def _look_up(self, m: Module, p: Pipeline) -> stream.Interface:
        """Asks the banks for the rows that are not on chip. Returns the accesses that wait for theirs."""
        m.submodules.directory = directory = Directory(self.layouts)
        m.d.comb += [
            directory.address.eq(p.access.address),
            directory.write.eq(p.taken & p.access.write),
            self.cleared.eq(directory.cleared),
        ]
        p.advance(Directory.LATENCY)

        source = SOURCE(Mux(p.access.blank, 0, directory.source))
        number, place = place_of(p.access.address, len(self._banks))
        for n, bank in enumerate(self._banks):
            m.d.comb += [bank.read.eq(p.taken & source.memory & (number == n)), bank.read_place.eq(place)]
        pending = pack(pending_layout(self.layouts), {"access": p.access, "source": source, "bank": number})
        return queue(m, "pending", WINDOW, p.taken, pending)

    def _apply(self, m: Module, pending: stream.Interface) -> stream.Interface:
        """Adds to each row as it arrives, and writes it. Returns the accesses that are done but for that."""
        p, counters, head = Pipeline(), self.layouts.counters, pending.payload
        m.submodules.recent = recent = Rows(counters, WINDOW, forwarded=READ_LATENCY)
        arrived = select(head.bank, [bank.rows.valid for bank in self._banks])
        p.going = pending.valid & (arrived | ~head.source.memory)
        m.d.comb += [pending.ready.eq(p.going), recent.read_address.eq(head.source.turn)]
        for n, bank in enumerate(self._banks):
            m.d.comb += bank.rows.ready.eq(pending.valid & head.source.memory & (head.bank == n))
        p.head, p.fetched = head, select(head.bank, [bank.rows.payload for bank in self._banks])
        p.advance()

        m.d.comb += recent.blank.eq(~p.head.source.recent)
        p.kept = Mux(p.head.source.memory, p.fetched, 0)
        p.advance_to(READ_LATENCY)

        access, turn = p.head.access, Signal(range(WINDOW))
        p.row = pack(
            counters, elements(add_elements(counters(recent.row.as_value() | p.kept), access.addend))
        )
        p.writing = p.going & access.write
        m.d.comb += [recent.write.eq(p.writing), recent.write_address.eq(turn), recent.write_row.eq(p.row)]
        m.d.sync += turn.eq(turn + p.writing)
        p.advance()

        access = p.head.access
        for n, bank in enumerate(self._banks):
            m.d.comb += [
                bank.write.eq(p.writing & (p.head.bank == n)),
                bank.write_place.eq(place_of(access.address, len(self._banks))[1]),
                bank.write_row.eq(p.row),
            ]
        answer = {"valid": p.going, "write": access.write, "client": access.client, "word": access.word}
        m.d.comb += self.answer.eq(pack(self.layouts.store_answer, answer | {"row": p.row}))
        awaited = struct(banks=len(self._banks))(Cat(bank.write for bank in self._banks))
        applied = queue(m, "applied", WINDOW, p.going, awaited)
        p.add_to(m)
        return applied

    def _retire(self, m: Module, applied: stream.Interface) -> Value:
        """Closes accesses in order, though one bank may confirm before another."""
        awaited, retiring, confirmed = applied.payload.banks, applied.valid & applied.ready, []
        for n, bank in enumerate(self._banks):
            confirmed.append(outstanding(m, f"confirmed{n}", WINDOW, bank.confirmed, retiring & awaited[n]))
        m.d.comb += applied.ready.eq((awaited & ~Cat(count.any() for count in confirmed)) == 0)
        return retiring
