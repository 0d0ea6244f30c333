"""AXI4 masters that move a run of beats to or from memory, in bursts that end at each 4 KiB page."""

from typing import Any

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from arf_boards.alveo.interface import BEAT_BITS, BEAT_BYTES, MEMORY_ADDRESS_BITS
from arf_hdl.gateware.axi.axi4 import ADDRESS_CHANNEL, full_width_bursts, read_channels, write_channels
from arf_hdl.gateware.parts.queue import outstanding, queue
from arf_hdl.geometry import index_bits

PAGE_BEATS = 4096 // BEAT_BYTES
QUEUE_BEATS = 4 * PAGE_BEATS  # covers 190 clocks of latency even at a beat a clock
RUN_BITS = 40  # of a number of beats
_MOST_WRITES = 8  # bursts that await their response
_BYTE_BITS, _PAGE_BITS = index_bits(BEAT_BYTES), index_bits(PAGE_BEATS)
_BEAT = data.StructLayout({"data": BEAT_BITS})
_BURST = data.StructLayout({"last": _PAGE_BITS})
READ_CHANNELS, WRITE_CHANNELS = read_channels(BEAT_BYTES), write_channels(BEAT_BYTES)


class _Planner(wiring.Component):
    """Announces the beats that are `added` as bursts, from the `address` that `load` takes.

    A burst waits until it reaches the end of its page, unless `flush` is high. `issued` is high in the first
    clock of each, and the next is planned only after that.
    """

    def __init__(self, most_waiting: int) -> None:
        self._most_waiting = most_waiting
        inputs = {"load": 1, "address": MEMORY_ADDRESS_BITS, "added": RUN_BITS, "flush": 1, "allowed": 1}
        outputs = {"channel": ADDRESS_CHANNEL, "issued": Out(1), "idle": Out(1)}
        super().__init__({name: In(bits) for name, bits in inputs.items()} | outputs)

    def elaborate(self, platform: Any) -> Module:
        m, channel = Module(), self.channel
        beat, waiting = Signal(MEMORY_ADDRESS_BITS - _BYTE_BITS), Signal(range(self._most_waiting + 1))
        page_last = ~beat[:_PAGE_BITS]
        fills_page, length = waiting > page_last, channel.len + 1
        m.d.comb += [
            *full_width_bursts(channel, BEAT_BYTES),
            self.idle.eq(~waiting.any() & ~channel.valid),
        ]
        m.d.sync += [self.issued.eq(0), waiting.eq(waiting + self.added)]
        with m.If(channel.valid):
            m.d.sync += channel.valid.eq(~channel.ready)
        with m.Elif(self.allowed & (fills_page | self.flush & waiting.any())):
            m.d.sync += [
                channel.valid.eq(1),
                channel.addr.eq(Cat(Const(0, _BYTE_BITS), beat)),
                channel.len.eq(waiting - 1),
                self.issued.eq(1),
            ]
            with m.If(fills_page):
                m.d.sync += channel.len.eq(page_last)
        with m.If(self.issued):
            m.d.sync += [beat.eq(beat + length), waiting.eq(waiting + self.added - length)]
        with m.If(self.load):
            m.d.sync += beat.eq(self.address[_BYTE_BITS:])
        return m


class Reader(wiring.Component):
    """Streams `length` beats from `address`, both taken at `load`. `failed` marks a beat with an error.

    It gives up to a beat a clock, and asks only for what its queue has room for, so back-pressure on `beats`
    never stalls the memory.
    """

    def __init__(self) -> None:
        inputs = {"load": In(1), "address": In(MEMORY_ADDRESS_BITS), "length": In(RUN_BITS)}
        super().__init__(
            READ_CHANNELS | inputs | {"beats": Out(stream.Signature(BEAT_BITS)), "failed": Out(1)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.planner = planner = _Planner(2**RUN_BITS - 1)
        wiring.connect(m, planner.channel, wiring.flipped(self.ar))
        arrived = queue(m, "arrived", QUEUE_BEATS, self.r.valid, _BEAT(self.r.data))
        reserved, asked = Signal(range(QUEUE_BEATS + 1)), Signal(range(PAGE_BEATS + 1))
        with m.If(planner.issued):
            m.d.comb += asked.eq(self.ar.len + 1)
        with m.If(self.load):
            m.d.comb += planner.added.eq(self.length)
        m.d.sync += reserved.eq(reserved + asked - (arrived.valid & arrived.ready))
        m.d.comb += [
            planner.load.eq(self.load),
            planner.address.eq(self.address),
            planner.flush.eq(1),
            planner.allowed.eq(reserved <= QUEUE_BEATS - PAGE_BEATS),
            self.r.ready.eq(1),
            self.failed.eq(self.r.valid & self.r.resp[1]),
            self.beats.payload.eq(arrived.payload.data),
            self.beats.valid.eq(arrived.valid),
            arrived.ready.eq(self.beats.ready),
        ]
        return m


class Writer(wiring.Component):
    """Stores a stream from the `address` taken at `load`. `failed` marks a response with an error.

    It takes a beat a clock until its queue is full. A burst begins only once all its beats are queued, so it
    never stalls the memory. Hold `flush` after the last beat, until `idle` says that all are confirmed.
    """

    def __init__(self) -> None:
        inputs = {"load": In(1), "address": In(MEMORY_ADDRESS_BITS), "flush": In(1)}
        outputs = {"idle": Out(1), "failed": Out(1)}
        super().__init__(WRITE_CHANNELS | inputs | outputs | {"beats": In(stream.Signature(BEAT_BITS))})

    def elaborate(self, platform: Any) -> Module:
        m, w = Module(), self.w
        m.submodules.planner = planner = _Planner(QUEUE_BEATS)
        wiring.connect(m, planner.channel, wiring.flipped(self.aw))
        taken, sent = self.beats.valid & self.beats.ready, w.valid & w.ready
        queued = queue(m, "queued", QUEUE_BEATS, taken, _BEAT(self.beats.payload))
        # Data must not wait for AWREADY, so it follows the plan and not the handshake.
        bursts = queue(m, "bursts", _MOST_WRITES, planner.issued, _BURST(self.aw.len[:_PAGE_BITS]))
        unconfirmed = outstanding(m, "unconfirmed", _MOST_WRITES, planner.issued, self.b.valid)

        place = Signal(_PAGE_BITS)
        with m.If(sent):
            m.d.sync += place.eq(place + 1)
            with m.If(w.last):
                m.d.sync += place.eq(0)
        m.d.comb += [
            self.beats.ready.eq(outstanding(m, "level", QUEUE_BEATS, taken, sent) < QUEUE_BEATS),
            planner.load.eq(self.load),
            planner.address.eq(self.address),
            planner.added.eq(taken),
            planner.flush.eq(self.flush),
            planner.allowed.eq(unconfirmed < _MOST_WRITES),
            w.valid.eq(queued.valid & bursts.valid),
            w.strb.eq(-1),
            queued.ready.eq(sent),
            bursts.ready.eq(sent & w.last),
            self.b.ready.eq(1),
            self.idle.eq(planner.idle & ~unconfirmed.any()),
            self.failed.eq(self.b.valid & self.b.resp[1]),
        ]
        with m.If(w.valid):  # an empty queue shows whatever its memory held at power-up
            m.d.comb += [w.data.eq(queued.payload.data), w.last.eq(place == bursts.payload.last)]
        return m
