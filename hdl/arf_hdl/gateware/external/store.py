"""The store's parts, joined."""

from amaranth import Cat, Module, Mux
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.external.interface import banks_signature
from arf_hdl.gateware.external.merge import Merge
from arf_hdl.gateware.external.state_access import StateAccess
from arf_hdl.gateware.external.updater import Updater
from arf_hdl.gateware.layouts import Layouts, struct
from arf_hdl.gateware.parts.logic import elements, pack, pairwise, replace, select
from arf_hdl.gateware.parts.pipeline import Pipeline
from arf_hdl.gateware.training.statistics import weigh


class ExternalStore(Block):
    """Carries out the lanes' `updates`, each lane's in order, and the state port's accesses.

    An update that does not write asks for its row, which comes in `fetched` with the lane's number. Samples
    may enter the core only while it is `open`. It takes one update a clock from all the lanes together, and
    holds them back while the `Updater` is full.
    """

    def __init__(self, layouts: Layouts) -> None:
        replies = stream.Signature(layouts.state_reply)
        super().__init__(
            layouts,
            updates=In(stream.Signature(layouts.update)).array(layouts.geometry.lanes),
            fetched=Out(layouts.store_answer),
            issued=In(1),
            access=In(layouts.access),
            on_time=In(replies),
            replies=Out(replies),
            banks=Out(banks_signature(layouts.banks.count)),
            error=Out(1),
            open=Out(1),
            busy=Out(1),
        )

    def build(self, m: Module, p: Pipeline) -> None:
        layouts = self.layouts
        m.submodules.updater = updater = Updater(layouts)
        m.submodules.state_access = state = StateAccess(layouts)
        wiring.connect(m, updater.banks, wiring.flipped(self.banks))
        wiring.connect(m, wiring.flipped(self.on_time), state.on_time)
        wiring.connect(m, state.replies, wiring.flipped(self.replies))
        merges: list[Merge] = []
        merged = self._merge(m, merges)

        update, lane = merged.payload.update, merged.payload.lane
        first_rows = [member * layouts.banks.member_rows for member in self.geometry.first_members]
        access = {
            "address": select(lane, first_rows) + update.address,
            "write": update.write,
            "blank": update.blank,
            "addend": elements(weigh(update.passed, update.weight)),
            "client": lane,
        }
        # The lanes are idle whenever the state port is in use, so the two never meet.
        answer, accesses = updater.answer, updater.accesses
        for_state = answer.client == self.geometry.lanes
        m.d.comb += [
            accesses.valid.eq(merged.valid | state.accesses.valid),
            accesses.payload.eq(
                Mux(merged.valid, pack(layouts.store_access, access), state.accesses.payload)
            ),
            merged.ready.eq(accesses.ready),
            state.accesses.ready.eq(accesses.ready),
            self.error.eq(updater.error),
            state.issued.eq(self.issued),
            state.access.eq(self.access),
            state.answer.eq(replace(answer, valid=answer.valid & for_state)),
            self.fetched.eq(replace(answer, valid=answer.valid & ~answer.write)),
        ]
        m.d.sync += [
            self.open.eq(updater.cleared & ~state.busy),
            self.busy.eq(Cat(updater.busy, state.busy, *(x.holding for x in merges)).any()),
        ]

    def _merge(self, m: Module, merges: list[Merge]) -> stream.Interface:
        """One stream of all the updates, each with its lane. Adds the tree's nodes to `merges`."""
        item = struct(update=self.layouts.update, lane=range(len(self.updates)))
        streams = []
        for number, updates in enumerate(self.updates):
            streams.append(numbered := stream.Signature(item).create(path=(f"lane{number}",)))
            m.d.comb += [
                numbered.valid.eq(updates.valid),
                numbered.payload.eq(pack(item, {"update": updates.payload, "lane": number})),
                updates.ready.eq(numbered.ready),
            ]

        def join(*pair: stream.Interface) -> stream.Interface:
            m.submodules[f"merge{len(merges)}"] = merge = Merge(item)
            merges.append(merge)
            for source, sink in zip(pair, merge.sources, strict=True):
                wiring.connect(m, source, sink)
            return merge.merged

        while len(streams) > 1:
            streams = pairwise(streams, join)
        return streams[0]
