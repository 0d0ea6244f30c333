import zlib

from arf_boards.link.framing import Deframer, Framer
from hdl.gateware.harness import Bench

PAYLOAD = bytes([1, 0x7E, 0x5E, 0x7D])
CHECKSUM = zlib.crc32(PAYLOAD).to_bytes(4, "little")
FRAME = bytes([1, 0x7D, 0x5E, 0x5E, 0x7D, 0x5D]) + CHECKSUM + b"\x7e"


def test_the_framer_escapes_each_frame_and_ends_it_with_its_own_crc():
    bench = Bench(framer := Framer())
    symbols = [{"byte": byte} for byte in PAYLOAD] + [{"end": 1}]
    assert bytes(bench.exchange(framer.symbols, symbols * 2, framer.line, 2 * len(FRAME))) == FRAME * 2


def test_the_deframer_undoes_that_and_tells_a_damaged_frame_from_the_next():
    bench, frames, frame = Bench(deframer := Deframer()), [], b""
    for byte in FRAME + b"\x02" + FRAME[1:] + FRAME:
        bench.set(deframer.line.payload, byte)
        bench.set(deframer.line.valid, 1)
        bench.tick()
        bench.set(deframer.line.valid, 0)
        valid, symbol = bench.get(deframer.symbols.valid), bench.get(deframer.symbols.payload)
        if valid and symbol.end:
            frames.append((frame, bench.get(deframer.intact)))
            frame = b""
        elif valid:
            frame += bytes([symbol.byte])
        bench.tick(3)
    whole = PAYLOAD + CHECKSUM
    assert frames == [(whole, 1), (b"\x02" + whole[1:], 0), (whole, 1)]
