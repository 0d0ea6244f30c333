"""The datasheet of one core, which is written beside its Verilog."""

from collections.abc import Iterator, Sequence
from json import dumps

from amaranth.lib.wiring import In

from arf_hdl.constants import FULL_VOTE
from arf_hdl.control_registers import MEANINGS, WRITABLE, Register, identity_registers
from arf_hdl.gateware.core import reset_clocks
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.vote_collection import RESULT_QUEUE
from arf_hdl.gateware.wrappers.controlled_core import controlled_core_ports
from arf_hdl.gateware.wrappers.stream_core import STATE_STREAMS, stream_ports
from arf_hdl.latency import idle_latency
from arf_hdl.spec import BinaryFeature, Feature, IntegerFeature, NumericFeature, Spec, ordered_float
from arf_hdl.state.banks import BEAT_BYTES, PAGE_BYTES, WINDOW
from arf_hdl.state.counters import COUNTER_BITS, Activity
from arf_hdl.wire import Widths, Wire, beat_bytes

_REUSE_NEEDS_A_HOST = (
    "\nIt has room to reuse trees, but does so only while arf-fpga's Python driver serves it."
)


def datasheet(spec: Spec, name: str) -> str:
    layouts = Layouts(spec)
    wire = layouts.wire
    features = [f"{feature.kind} {_quoted(feature.name)}" for feature in spec.features]
    classes = [_quoted(label) for label in spec.label.names]
    classes += ["a spare class"] * (spec.label.count - len(classes))
    regions = [
        (number, region.name, region.members, region.rows, region.words)
        for number, region in enumerate(wire.state.addressable.values())
    ]
    codes = [(_quoted(feature.name), feature.bits, _coding(feature)) for feature in spec.features]
    return f"""\
# {name}_core

An Adaptive Random Forest: trees = {spec.learner.trees}, lanes = {spec.hardware.lanes}. \
`{name}.toml` says how values become codes.\
{_REUSE_NEEDS_A_HOST * spec.learner.reuse}

The clock is `aclk`. `aresetn` is synchronous, and active low for one clock or more. After it the core
clears its memories for about {reset_clocks(layouts):,} clocks, and takes nothing meanwhile.
Each stream has `tdata`, `tvalid` and `tready`. Unused high bits of `tdata` are ignored, or zero.

## Ports

Instantiate `{name}_core` alone, or `{name}_axi`, which holds it and an AXI4-Lite control block.

{_ports(wire, name)}
{_external_memory(layouts, name)}
## Latency

{_latency(layouts)}
`{name}_bench.v` prints the reset time and the latency that it simulates.

## Samples: `s_axis`, {beat_bytes(wire.sample)} bytes

`predict` asks for a result. `learn` trains on `label`, after predicting. Set `recency` only while labels
are current, with at most two samples predicted and not yet learnt.

{_fields(wire.sample, features)}

### Codes

`{name}_core.h` computes these. For a numeric feature's value `v`, write `|v|` as `2^e * (1 + m / 512)` with
`m` rounded down. The magnitude is `512 * (e + 32) + m`, kept between 2 and 0x7FFF. The code is 0x8000 plus
the magnitude if `v` is positive, minus it if `v` is negative, and 0x8000 for zero.

{_table(("Feature", "Bits", "Code"), codes)}

### Late labels

The core does not remember a sample. Keep its codes until the label comes, and send it twice:

| When | `predict` | `learn` | `label` | Result |
| --- | --- | --- | --- | --- |
| The sample arrives | 1 | 0 | ignored | one, with its `tag` |
| Its label arrives | 0 | 1 | the class | none |

Labels may come in any order, or never. Clear `recency` on both if more than two can be outstanding.
A label that names no class is not learnt.

## Results: `m_axis`, {beat_bytes(wire.result)} bytes

One for each sample with `predict`, in order, with that sample's `tag` and `tlast`. Classes are numbered
from 0 in the order of their scores. Each tree adds up to {FULL_VOTE:,} to a score.

{_fields(wire.result, classes)}

## State: `s_state`, {beat_bytes(wire.state_request)} bytes, and `m_state`, 4 bytes

Tie `s_state_tvalid` low if you do not use it. Each request has one reply: the word read, or zero. Samples
wait while there are requests. Write all words of a row, in order; the last one stores it.

`counters` can only be read. Its rows sum the lanes' clocks modulo 2^{COUNTER_BITS}, by what they went on:
{", ".join(activity.name.lower() for activity in Activity)}.

{_fields(wire.state_request, [])}

{_table(("Region", "Name", "Members", "Rows", "Words"), regions)}

## Registers: `s_axi` of `{name}_axi`

`{name}_axi.h` drives these. The block needs no setting up: with `s_axi_awvalid` and `s_axi_arvalid` low, the
core runs as it does alone.

{_registers(spec)}

`STATE_DATA` and `CYCLES` stall the bus until the lanes are idle, so wait for `READY` first. Set `HOLD` while
you read or write more than a word of the state. `RESET` forgets the forest, the counters, and results that
were not taken. An address with no register, a write to one that is read-only, and a write to part of
`STATE_DATA` give SLVERR, and change nothing.
"""


def _ports(wire: Wire, name: str) -> str:
    state = stream_ports(wire, STATE_STREAMS)

    def modules(port: str) -> str:
        if port in state:
            return f"`{name}_core`"
        return f"`{name}_axi`" if port.startswith("s_axi_") else "both"

    rows = [
        (f"`{port}`", "in" if member.flow == In else "out", member.shape, modules(port))
        for port, member in (controlled_core_ports(wire) | state).items()
    ]
    return _table(("Port", "Direction", "Width", "Module"), rows)


def _external_memory(layouts: Layouts, name: str) -> str:
    banks = layouts.banks
    if not layouts.external:
        return ""
    return f"""
## External memory

The leaves' counters lie behind the AXI4 masters `m_axi_stats*`. Each needs {banks.bank_bytes:,} bytes of its
own from its `stats_base*` on, a multiple of {PAGE_BYTES:,} that holds still while the forest lasts. Their
contents at the start do not matter. A burst is {banks.beats} x {BEAT_BYTES} bytes, and up to {WINDOW - 1} are
open at once, all with one ID.

`stats_error` stays high from a bus error until a reset; the forest is then wrong. Reset the memory's
interconnect with `aresetn`, or else reset the core only while `stats_idle` is high, as `RESET` of
`{name}_axi` does.
"""


def _coding(feature: Feature) -> str:
    if isinstance(feature, NumericFeature):
        scaled = f"(x - {feature.center!r}) / {feature.scale!r}".replace("- -", "+ ")
        return f"`v = {scaled}`; missing is {ordered_float.MISSING:#x}"
    if isinstance(feature, IntegerFeature):
        form = "in two's complement" if feature.signed else "unsigned"
        return f"The value itself, {form}: {feature.minimum} to {feature.maximum}; missing is 0"
    first, otherwise = (0, "missing is 0") if isinstance(feature, BinaryFeature) else (1, "all else is 0")
    values = ", ".join(f"{_quoted(value)} is {code}" for code, value in enumerate(feature.names, first))
    if len(feature.names) < feature.count:
        values += f"; the codes up to {first + feature.count - 1} are spare"
    return f"{values}; {otherwise}"


def _registers(spec: Spec) -> str:
    constants = {register: f"{value:#010x}" for register, value in identity_registers(spec).items()}
    rows = [
        (
            f"{register:#04x}",
            f"`{register.name}`",
            "read, write" if register in WRITABLE else "read",
            constants.get(register, ""),
            MEANINGS[register],
        )
        for register in Register
    ]
    return _table(("Address", "Register", "Access", "Value", "Meaning"), rows)


def _latency(layouts: Layouts) -> str:
    g, queue = layouts.geometry, layouts.geometry.spec.hardware.queue
    if layouts.timing.compact:
        return (
            "This compact core works on one sample at a time, in steps of "
            f"{layouts.timing.step_clocks} clocks: one for each tree, and some more.\n"
            "Its cycle counters read as zero, and it may still take a sample within two steps of `HOLD`."
        )
    return f"""\
An idle core offers a result {idle_latency(g)} clocks after it takes the sample. Up to {queue} samples are \
in the lanes at once,
and a later one waits behind them. While `m_axis` stalls, up to {queue + RESULT_QUEUE} results can be owed.
Each sample takes a clock for every tree that it visits in the fullest lane, which has {g.lane_capacity} \
that vote;
background trees, splits and waiting for decisions add to that. These figures follow from the pipeline's \
stages."""


def _quoted(text: str) -> str:
    """Users' text as a JSON string in a code span, so that nothing in it is read as markup."""
    return "`" + dumps(text, ensure_ascii=False).replace("`", "\\u0060").replace("|", "\\u007c") + "`"


def _fields(widths: Widths, element_names: Sequence[str]) -> str:
    def rows() -> Iterator[tuple[str, str]]:
        low = 0
        for field, bits in widths.items():
            if isinstance(bits, list):
                parts = [(f"{field}: {name}", width) for name, width in zip(element_names, bits, strict=True)]
            else:
                parts = [(field, bits)]
            for part, width in parts:
                if width:
                    yield f"{low + width - 1}:{low}", part
                low += width

    return _table(("Bits", "Field"), list(rows()))


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))
