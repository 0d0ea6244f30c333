"""An AXI4-Lite slave that turns each transfer into one access on a plain register bus."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

DATA_BITS = 32
DATA_BYTES = DATA_BITS // 8
OKAY, SLVERR = 0b00, 0b10


class AxiLiteSignature(wiring.Signature):
    """AXI4-Lite as its master sees it, without the optional `awprot` and `arprot`."""

    def __init__(self, address_bits: int) -> None:
        channels = {
            "aw": (Out, In, {"addr": address_bits}),
            "w": (Out, In, {"data": DATA_BITS, "strb": DATA_BYTES}),
            "b": (In, Out, {"resp": 2}),
            "ar": (Out, In, {"addr": address_bits}),
            "r": (In, Out, {"data": DATA_BITS, "resp": 2}),
        }
        members: dict[str, wiring.Member] = {}
        for channel, (forward, backward, payload) in channels.items():
            members |= {channel + name: forward(bits) for name, bits in payload.items()}
            members |= {f"{channel}valid": forward(1), f"{channel}ready": backward(1)}
        super().__init__(members)


class RegisterSignature(wiring.Signature):
    """A register bus as its initiator sees it.

    An access holds still from `valid` until the clock with `ready`, in which it takes effect, and in which
    `read_data` and `error` count. `address` is in bytes, and a multiple of four. A read has no `strobes`.
    """

    def __init__(self, address_bits: int) -> None:
        super().__init__(
            {
                "valid": Out(1),
                "write": Out(1),
                "address": Out(address_bits),
                "write_data": Out(DATA_BITS),
                "strobes": Out(DATA_BYTES),
                "ready": In(1),
                "read_data": In(DATA_BITS),
                "error": In(1),
            }
        )


def strobed(bus: Any, old: Value) -> Value:
    """`old`, with the bytes that the access on a register bus writes."""
    mask = Cat(strobe.replicate(8) for strobe in bus.strobes)
    return (bus.write_data & mask | old & ~mask)[: len(old)]


class AxiLiteBridge(wiring.Component):
    """Serves one transfer at a time, in four clocks and those for which `registers` stalls.

    Reads and writes take turns when both wait. `error` becomes SLVERR. No AXI output depends on an input
    in the same clock.
    """

    def __init__(self, address_bits: int) -> None:
        if address_bits < 3:
            raise ValueError(f"address_bits must be at least 3, for two registers, not {address_bits}")
        super().__init__(
            {"axi": In(AxiLiteSignature(address_bits)), "registers": Out(RegisterSignature(address_bits))}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        axi, bus = self.axi, self.registers
        response = Signal(2)
        m.d.comb += [axi.bresp.eq(response), axi.rresp.eq(response)]
        with m.FSM():
            with m.State("choose"):
                write = axi.awvalid & axi.wvalid & ~(axi.arvalid & bus.write)
                with m.If(write | axi.arvalid):
                    m.d.sync += bus.write.eq(write)
                    m.next = "take"
            with m.State("take"):
                m.d.comb += [axi.awready.eq(bus.write), axi.wready.eq(bus.write), axi.arready.eq(~bus.write)]
                m.d.sync += [
                    bus.address[2:].eq(Mux(bus.write, axi.awaddr, axi.araddr)[2:]),
                    bus.write_data.eq(Mux(bus.write, axi.wdata, 0)),
                    bus.strobes.eq(Mux(bus.write, axi.wstrb, 0)),
                ]
                m.next = "access"
            with m.State("access"):
                m.d.comb += bus.valid.eq(1)
                with m.If(bus.ready):
                    m.d.sync += [axi.rdata.eq(bus.read_data), response.eq(Mux(bus.error, SLVERR, OKAY))]
                    m.next = "respond"
            with m.State("respond"):
                m.d.comb += [axi.bvalid.eq(bus.write), axi.rvalid.eq(~bus.write)]
                with m.If(Mux(bus.write, axi.bready, axi.rready)):
                    m.next = "choose"
        return m
