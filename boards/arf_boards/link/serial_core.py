"""A board's whole design, less its PLL and pins."""

from pathlib import Path
from typing import Any

from amaranth import Module, ResetInserter
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from arf_boards.link.executor import Executor
from arf_boards.link.framing import Deframer, Framer
from arf_boards.link.protocol import DEFAULT_BUFFER_BYTES, Identity, Items
from arf_boards.link.receiver import Receiver
from arf_boards.link.sender import Sender
from arf_boards.link.uart import BitRate, UartReceiver, UartTransmitter
from arf_hdl.digest import source_digest
from arf_hdl.export.verilog import design_key, wrapped_verilog
from arf_hdl.gateware import ForestCore
from arf_hdl.spec import Spec
from arf_hdl.state.banks import require_statistics_on_chip

SERIAL_TOP = "arf_serial"
STATUS = data.StructLayout(
    {
        "ready": 1,  # a host has opened a session since the last reset
        "receiving": 1,
        "sending": 1,
        "error": 1,  # a damaged frame has come in this session
        "busy": 1,  # a command is at work
    }
)


class SerialCore(wiring.Component):
    """A forest behind a UART. `rx` may be asynchronous, and a reset may be of any length.

    Each direction has a memory of `buffer_bytes`, or more if a sample or result is very wide. To keep the
    line full, it must cover the round trip through the USB bridge. `core` stands in for `ForestCore(spec)`.
    """

    def __init__(
        self,
        spec: Spec,
        *,
        clock_hz: int,
        baud: int,
        buffer_bytes: int = DEFAULT_BUFFER_BYTES,
        core: ForestCore | None = None,
    ) -> None:
        self._rate = BitRate(clock_hz, baud)
        self._core = ForestCore(spec) if core is None else core
        require_statistics_on_chip(spec)
        self.identity = Identity.of(spec, Items(self._core.geometry).buffer_bytes(buffer_bytes))
        super().__init__({"rx": In(1, init=1), "tx": Out(1, init=1), "status": Out(STATUS)})

    def elaborate(self, platform: Any) -> Module:
        m, core = Module(), self._core
        m.submodules.uart_in = uart_in = UartReceiver(self._rate)
        m.submodules.deframer = deframer = Deframer()
        m.submodules.receiver = receiver = Receiver(self.identity.buffer_bytes)
        executor, anew = Executor(core.layouts), ResetInserter(receiver.control.open)
        m.submodules.executor, m.submodules.core = anew(executor), anew(core)
        m.submodules.sender = sender = Sender(self.identity)
        m.submodules.framer = framer = Framer()
        m.submodules.uart_out = uart_out = UartTransmitter(self._rate)

        for source, sink in (
            (uart_in.received, deframer.line),
            (deframer.symbols, receiver.symbols),
            (receiver.requests, executor.requests),
            (executor.samples, core.samples),
            (executor.state_requests, core.state_requests),
            (core.results, executor.results),
            (core.state_replies, executor.state_replies),
            (executor.replies, sender.replies),
            (receiver.control, sender.control),
            (sender.symbols, framer.symbols),
            (framer.line, uart_out.to_send),
        ):
            wiring.connect(m, source, sink)
        m.d.comb += [
            uart_in.rx.eq(self.rx),
            receiver.intact.eq(deframer.intact),
            self.tx.eq(uart_out.tx),
            self.status.ready.eq(receiver.opened),
            self.status.receiving.eq(uart_in.active),
            self.status.sending.eq(uart_out.active),
            self.status.error.eq(receiver.damaged),
            self.status.busy.eq(executor.busy),
        ]
        return m


def serial_verilog(spec: Spec, *, clock_hz: int, baud: int, buffer_bytes: int = DEFAULT_BUFFER_BYTES) -> str:
    """`SerialCore` as the module `SERIAL_TOP`, with the ports `clk`, `rst`, `rx`, `tx` and `status`."""

    def wrap(core: ForestCore) -> SerialCore:
        return SerialCore(spec, clock_hz=clock_hz, baud=baud, buffer_bytes=buffer_bytes, core=core)

    return wrapped_verilog(spec, wrap, SERIAL_TOP)


def serial_key(spec: Spec, *, clock_hz: int, baud: int, buffer_bytes: int = DEFAULT_BUFFER_BYTES) -> str:
    """Changes whenever `serial_verilog` would."""
    link = source_digest(Path(__file__).parent)
    return repr((design_key(spec), Identity.of(spec), clock_hz, baud, buffer_bytes, link))
