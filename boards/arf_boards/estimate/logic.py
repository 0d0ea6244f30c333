"""A core's logic: LUTs and flip-flops from a linear model, and multipliers by count."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from arf_boards.families import FAMILIES
from arf_boards.resources import Resources
from arf_hdl import constants as c
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.gateware.parts.logic import needs_multiplier
from arf_hdl.geometry import index_bits
from arf_hdl.timing import PLAIN_REVISIT

# What a unit of each size costs, by family and resource. `arf-fpga benchmark calibrate` writes it.
PRICES = Path(__file__).with_name("prices.json")
_FORWARDED = ("leaves", "standing", "generators", "growth", "slots", "trials", "windows", "rings", "alarms")
_COMPACT_LUTS, _COMPACT_FFS = 0.8, 380  # a share, and a number
_RANKING_LUTS = 250  # to compare one feature's tests with another's
_CODE_BIT_LUTS, _CLASS_LUTS, _SAVED_LUTS = 30, 240, 675  # fitted to five cores that nearly fill an iCE40UP5K
_SCORE_BITS, _PASS_BITS = 36, 50  # flip-flops of an entropy unit, and those that each pass adds
_STORE = {"lut": (2, 1), "ff": (1, 2)}  # for each bit of a row of counters: once, and for each external bank


def sizes(layouts: Layouts) -> dict[str, float]:
    """What the logic grows with."""
    g, timing = layouts.geometry, layouts.timing
    forwarded_bits = sum(sum(layouts.state[name].widths) for name in _FORWARDED) + layouts.counters.size / 2
    lane = {
        "lanes": 1,
        "op_bits": (g.depth + 1) * layouts.op.size,
        "op_registers": timing.inference_clocks * layouts.op.size,
        "feature_bits": (g.depth + 2) * sum(g.feature_bits),
        "threshold_bits": g.group_tests * sum(g.group_bits),
        "tests": g.tests,
        "classes": g.classes,
        "split_width": layouts.split_width,
        "trees": g.lane_trees,
        "forwarded_bits": forwarded_bits * (0 if timing.compact else max(PLAIN_REVISIT - timing.revisit, 0)),
    }
    lanes = len(g.lane_members)
    shared = {"core": 1, "result_bits": layouts.result.size * index_bits(g.classes)}
    return shared | {name: size * lanes for name, size in lane.items()}


def logic_cost(layouts: Layouts, family: str) -> Resources:
    amounts = sizes(layouts)
    linear = {
        resource: sum(price * amounts[name] for name, price in prices.items())
        for resource, prices in _prices()[family].items()
    }
    if layouts.timing.compact:
        linear = _compact_logic(layouts, linear["lut"])
    if layouts.external:
        for resource, (fixed, each_bank) in _STORE.items():
            linear[resource] += layouts.counters.size * (fixed + each_bank * layouts.banks.count)
    narrowest = FAMILIES[family].narrowest_product
    multipliers = sum(min(a, b) > 1 and a + b >= narrowest for a, b in _products(layouts))
    return Resources(**linear, dsp=multipliers * len(layouts.geometry.lane_members))


def _compact_logic(layouts: Layouts, pipelined_luts: float) -> dict[str, float]:
    """It has most of a pipelined core's LUTs. Its flip-flops are few enough to count."""
    g = layouts.geometry
    queued = layouts.evaluation.size + layouts.candidate.size + layouts.outcome.size
    scoring = layouts.split_width * (_SCORE_BITS + _PASS_BITS * layouts.split_passes)
    held = layouts.job.size + layouts.op.size + layouts.lane_scores.size + layouts.widest_row
    extra = (
        _RANKING_LUTS * (g.groups > 1) + _CODE_BIT_LUTS * g.code_bits + _CLASS_LUTS * g.classes - _SAVED_LUTS
    )
    return {
        "lut": _COMPACT_LUTS * pipelined_luts + extra,
        "ff": _COMPACT_FFS + g.lane_trees * queued + scoring + held,
    }


@cache
def _prices() -> dict[str, dict[str, dict[str, float]]]:
    return json.loads(PRICES.read_text(encoding="utf-8"))


def _products(layouts: Layouts) -> Iterator[tuple[int, int]]:
    """The widths of the factors of a lane's multiplications."""
    g, cut = layouts.geometry, layouts.cut
    yield from [(cut["errors"].width, cut["blocks"].width)] * 4  # ADWIN's test, and its two slacks
    if not g.spec.learner.hard_votes:
        yield from [(c.CERTAIN.bit_length(), layouts.vote["weight"].width)] * g.classes
    by_constants = [
        (index_bits(len(layouts.slot_address)), g.classes),
        (index_bits(g.lane_capacity), layouts.state["statistics"].rows),
        *((g.draw_bits, size) for size in g.group_sizes),
    ]
    for bits, factor in by_constants:
        if needs_multiplier(factor):
            yield bits, (factor // (factor & -factor)).bit_length()
