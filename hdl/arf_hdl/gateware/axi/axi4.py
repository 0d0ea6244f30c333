"""AXI4's channels, as a master sees them."""

from typing import Any

from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from arf_hdl.geometry import index_bits

ADDRESS_BITS = 64
_INCR, _MODIFIABLE_BUFFERABLE = 0b01, 0b0011

Pins = dict[str, tuple[wiring.Member, Any]]  # a flat port's name, its direction, and the signal behind it


def _channel(flow: Any, **payload: int) -> wiring.Member:
    members = {name: Out(bits) for name, bits in payload.items()}
    return flow(wiring.Signature(members | {"valid": Out(1), "ready": In(1)}))


ADDRESS_CHANNEL = _channel(Out, id=1, addr=ADDRESS_BITS, len=8, size=3, burst=2, cache=4, prot=3)


def read_channels(beat_bytes: int) -> dict[str, wiring.Member]:
    return {"ar": ADDRESS_CHANNEL, "r": _channel(In, id=1, data=8 * beat_bytes, resp=2, last=1)}


def write_channels(beat_bytes: int) -> dict[str, wiring.Member]:
    beats = _channel(Out, data=8 * beat_bytes, strb=beat_bytes, last=1)
    return {"aw": ADDRESS_CHANNEL, "w": beats, "b": _channel(In, id=1, resp=2)}


def full_width_bursts(channel: Any, beat_bytes: int) -> list[Any]:
    return [
        channel.size.eq(index_bits(beat_bytes)),
        channel.burst.eq(_INCR),
        channel.cache.eq(_MODIFIABLE_BUFFERABLE),
    ]


def bus_pins(prefix: str, bus: Any) -> Pins:
    """Named as AXI's tools expect: `arvalid` for `ar.valid`."""
    return {prefix + "".join(path): (member, inner) for path, member, inner in bus.signature.flatten(bus)}


def pin_ports(pins: Pins) -> dict[str, wiring.Member]:
    return {name: member for name, (member, _) in pins.items()}


def joined_pins(outer: wiring.Component, pins: Pins) -> list[Any]:
    """The statements that connect a component's flat ports to what is behind them."""
    return [
        inner.eq(getattr(outer, name)) if member.flow == In else getattr(outer, name).eq(inner)
        for name, (member, inner) in pins.items()
    ]
