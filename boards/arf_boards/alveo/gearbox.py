"""Changes the width of a stream by a whole factor."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out


class Gearbox(wiring.Component):
    """The first word is in the lowest bits. The narrow side moves a word every clock, through one register.

    Hold `pad` after the last word until `empty`, and zeros complete a wide word that was begun.
    """

    def __init__(self, in_bits: int, out_bits: int) -> None:
        self._ratio, rest = divmod(max(in_bits, out_bits), min(in_bits, out_bits))
        if rest:
            raise ValueError(f"one width must be a multiple of the other, not {in_bits} and {out_bits}")
        streams = {"input": In(stream.Signature(in_bits)), "output": Out(stream.Signature(out_bits))}
        super().__init__(streams | {"pad": In(1), "empty": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        in_bits, out_bits = len(self.input.payload), len(self.output.payload)
        held, words = Signal(max(in_bits, out_bits)), Signal(range(self._ratio + 1))
        m.d.comb += [self.output.payload.eq(held), self.empty.eq(words == 0)]
        (self._split if in_bits >= out_bits else self._join)(m, held, words)
        return m

    def _split(self, m: Module, held: Signal, words: Signal) -> None:
        m.d.comb += [
            self.output.valid.eq(~self.empty),
            self.input.ready.eq(self.empty | (words == 1) & self.output.ready),
        ]
        with m.If(self.input.valid & self.input.ready):
            m.d.sync += [held.eq(self.input.payload), words.eq(self._ratio)]
        with m.Elif(self.output.valid & self.output.ready):
            m.d.sync += [held.eq(held[len(self.output.payload) :]), words.eq(words - 1)]

    def _join(self, m: Module, held: Signal, words: Signal) -> None:
        full, word = words == self._ratio, self.input
        m.d.comb += [self.output.valid.eq(full), word.ready.eq(~full | self.output.ready)]
        with m.If(word.valid & word.ready | self.pad & ~self.empty & ~full):
            m.d.sync += [
                held.eq(Cat(held[len(word.payload) :], Mux(word.valid, word.payload, 0))),
                words.eq(Mux(full, 1, words + 1)),
            ]
        with m.Elif(full & self.output.ready):
            m.d.sync += words.eq(0)
