"""The C++ that connects the stream loop to the ports of one design."""

import re
from collections.abc import Sequence

from arf_hdl.errors import ArfError

# As in `VL_INW(&s_axis_tdata,71,0,3);`
PORT_DECLARATION = re.compile(r"VL_(IN|OUT)(?:8|16|64|W)?\(&(\w+),(\d+),(\d+)")


def connect_function(model_header: str, channels: Sequence[str]) -> str:
    """The text of `ports.h`, given the header in which Verilator declares the top level's ports."""
    declarations = PORT_DECLARATION.findall(model_header)
    widths = {name: int(high) - int(low) + 1 for _, name, high, low in declarations}
    inputs = [name for direction, name, _, _ in declarations if direction == "IN"]

    def address(name: str) -> str:
        if name not in widths:
            raise ArfError(f"the top level has no port {name}, which the compiled simulation needs")
        return f"&top.{name}"

    def port(stream: str) -> str:
        data, valid, ready = (address(f"{stream}_t{signal}") for signal in ("data", "valid", "ready"))
        bits = widths[f"{stream}_tdata"]
        if bits % 8:
            raise ArfError(f"{stream}_tdata must be a whole number of bytes wide, not {bits} bits")
        last = address(f"{stream}_tlast") if f"{stream}_tlast" in inputs else "nullptr"
        return f"Port{{{data}, {bits // 8}, {valid}, {ready}, {last}}}"

    tied = dict.fromkeys(["aclk", "aresetn", *inputs])
    lines = [
        "std::vector<Channel> connect(Vtop& top) {",
        *(f"    std::memset({address(name)}, 0, sizeof top.{name});" for name in tied),
        "    return {",
        *(f"        Channel{{{port(f's_{name}')}, {port(f'm_{name}')}}}," for name in channels),
        "    };",
        "}",
    ]
    return "\n".join(lines) + "\n"
