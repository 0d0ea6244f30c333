"""The description of one core's ports that is written beside its Verilog."""

from collections.abc import Iterator, Sequence
from json import dumps

from .constants import FULL_VOTE
from .counters import COUNTER_BITS, Activity
from .gateware.core import reset_clocks
from .gateware.layouts import Layouts
from .spec import Spec
from .wire import Widths, beat_bytes


def datasheet(spec: Spec, name: str) -> str:
    layouts = Layouts(spec)
    wire = layouts.wire
    features = [f"{feature.kind} {_quoted(feature.name)}" for feature in spec.features]
    classes = [_quoted(label) for label in spec.label.classes]
    regions = [
        (number, region.name, region.members, region.rows, region.words)
        for number, region in enumerate(wire.state.addressable.values())
    ]
    return f"""\
# {name}_core

An Adaptive Random Forest: trees = {spec.learner.trees}, lanes = {spec.hardware.lanes}. \
`{name}.toml` says how values become codes.

The clock is `aclk`. `aresetn` is synchronous, and active low for one clock or more. After it the core
clears its memories for about {reset_clocks(layouts):,} clocks, and takes nothing meanwhile.
Each stream has `tdata`, `tvalid` and `tready`. Unused high bits of `tdata` are ignored, or zero.

## Samples: `s_axis`, {beat_bytes(wire.sample)} bytes

`predict` asks for a result. `learn` trains on `label`, after predicting. Set `recency` only while labels
are current, with at most two samples predicted and not yet learnt.

{_fields(wire.sample, features)}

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
"""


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
