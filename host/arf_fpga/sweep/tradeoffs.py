"""Each combination of settings over its seeds, and which of them no other beats."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any, NamedTuple

import numpy as np

from arf_boards.resources import TITLES
from arf_fpga.sweep.table import Row

_COSTS = ("cycles_per_sample", "lut", "bram", "uram")  # flip-flops and DSPs are seldom what runs out
_CLEARLY = 1.05  # closer costs count as equal, since no estimate is that good


class Candidate(NamedTuple):
    settings: dict[str, Any]
    seeds: int
    accuracy: float  # the mean
    deviation: float | None
    costs: dict[str, float]  # the cycles and each resource
    fits: bool


def candidates(rows: Sequence[Row], keys: Sequence[str]) -> list[Candidate]:
    """The most accurate first, and the fastest among equals."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    found = []
    for values, runs in groups.items():
        accuracies = [run["accuracy"] for run in runs]
        costs = {
            "cycles_per_sample": fmean(run["cycles_per_sample"] for run in runs),
            **{resource: runs[0][resource] for resource in TITLES},
        }
        deviation = stdev(accuracies) if len(runs) > 1 else None
        settings = dict(zip(keys, values, strict=True))
        found.append(Candidate(settings, len(runs), fmean(accuracies), deviation, costs, runs[0]["fits"]))
    return sorted(found, key=lambda candidate: (-candidate.accuracy, *candidate.costs.values()))


def best_tradeoffs(found: Sequence[Candidate]) -> list[Candidate]:
    """Of `candidates`, each that is clearly cheaper in something than all that are as accurate."""
    # To fit counts as a cost too, so that what does not fit never displaces what does.
    costs = np.array([[*(c.costs[cost] for cost in _COSTS), not c.fits] for c in found])
    accuracies = np.array([candidate.accuracy for candidate in found])
    kept = np.empty(0, np.intp)
    for number, own in enumerate(costs):
        if not (costs[kept] <= own * _CLEARLY).all(axis=1).any():
            displaced = (accuracies[kept] == accuracies[number]) & (own <= costs[kept] * _CLEARLY).all(axis=1)
            kept = np.append(kept[~displaced], number)
    return [found[number] for number in kept.tolist()]


def front(found: Sequence[Candidate], cost: str) -> list[Candidate]:
    """Of `candidates`, the most accurate at each amount of one cost, the cheapest first."""
    steps: list[Candidate] = []
    for candidate in found:
        if not steps or candidate.costs[cost] < steps[-1].costs[cost]:
            steps.append(candidate)
    return steps[::-1]
