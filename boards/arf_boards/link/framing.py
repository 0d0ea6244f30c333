"""Frames on a line of bytes: escapes, a CRC-32, and a flag at the end."""

from typing import Any

from amaranth import Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import crc, data, stream, wiring
from amaranth.lib.wiring import In, Out

from arf_boards.link.protocol import CRC_BYTES, ESCAPE, ESCAPE_MASK, FLAG

# A byte of a frame, or the mark that follows its last.
SYMBOL = data.StructLayout({"byte": 8, "end": 1})


def _checksum(m: Module, byte: Value, valid: Value, restart: Value) -> crc.Processor:
    processor = crc.catalog.CRC32_ISO_HDLC(data_width=8).create()
    # A reset is free, where the processor's own `start` costs a multiplexer for each bit.
    m.submodules.crc = ResetInserter(restart)(processor)
    m.d.comb += [processor.data.eq(byte), processor.valid.eq(valid)]
    return processor


class Deframer(wiring.Component):
    """Gives each frame's bytes, with those of its CRC, a clock after they come.

    Neither side can be held back, and bytes must come some clocks apart, as a UART's do. At the frame's end,
    `intact` says whether the CRC matched.
    """

    def __init__(self) -> None:
        super().__init__(
            {
                "line": In(stream.Signature(8, always_ready=True)),
                "symbols": Out(stream.Signature(SYMBOL, always_ready=True)),
                "intact": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, line, symbol = Module(), self.line, self.symbols.payload
        escaped = Signal()
        m.d.sync += self.symbols.valid.eq(line.valid & (line.payload != ESCAPE))
        with m.If(line.valid):
            m.d.sync += [
                escaped.eq(line.payload == ESCAPE),
                symbol.byte.eq(line.payload ^ Mux(escaped, ESCAPE_MASK, 0)),
                symbol.end.eq(line.payload == FLAG),
            ]
        checksum = _checksum(m, symbol.byte, self.symbols.valid, self.symbols.valid & symbol.end)
        m.d.sync += self.intact.eq(checksum.match_detected)
        return m


class Framer(wiring.Component):
    """Escapes each byte, and turns each end into the CRC and a flag. It takes four clocks a byte, or more."""

    def __init__(self) -> None:
        super().__init__({"symbols": In(stream.Signature(SYMBOL)), "line": Out(stream.Signature(8))})

    def elaborate(self, platform: Any) -> Module:
        m, line = Module(), self.line
        byte, ending, special = Signal(8), Signal(), Signal()
        summed, ended, crc_bytes_sent = Signal(), Signal(), Signal(range(CRC_BYTES + 1))
        # Fed its own lowest byte, the CRC's register only shifts, and so shows the next.
        checksum = _checksum(m, byte ^ ending.replicate(8), summed, ended)
        m.d.sync += [summed.eq(0), ended.eq(0), special.eq((byte == FLAG) | (byte == ESCAPE))]
        with m.FSM():
            with m.State("take"):
                m.d.comb += self.symbols.ready.eq(1)
                m.d.sync += [byte.eq(self.symbols.payload.byte), ending.eq(self.symbols.payload.end)]
                with m.If(self.symbols.valid):
                    m.next = "choose"
            with m.State("choose"):
                with m.If(ending):
                    m.d.sync += [byte.eq(checksum.crc[:8]), crc_bytes_sent.eq(crc_bytes_sent + 1)]
                m.d.sync += summed.eq(1)
                m.next = "inspect"
                with m.If(crc_bytes_sent == CRC_BYTES):
                    m.next = "flag"
            with m.State("inspect"):
                m.next = "escape"
            with m.State("escape"):
                m.d.comb += [line.valid.eq(special), line.payload.eq(ESCAPE)]
                with m.If(line.ready | ~special):
                    m.next = "send"
            with m.State("send"):
                m.d.comb += [line.valid.eq(1), line.payload.eq(byte ^ Mux(special, ESCAPE_MASK, 0))]
                with m.If(line.ready & ending):
                    m.next = "choose"
                with m.Elif(line.ready):
                    m.next = "take"
            with m.State("flag"):
                m.d.comb += [line.valid.eq(1), line.payload.eq(FLAG)]
                m.d.sync += [ended.eq(1), crc_bytes_sent.eq(0)]
                with m.If(line.ready):
                    m.next = "take"
        return m
