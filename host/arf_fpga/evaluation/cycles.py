"""The figures of a backend that counts its clocks."""

from collections import Counter
from typing import Any, Protocol, runtime_checkable

import numpy as np

from arf_fpga.evaluation.metrics import ratio
from arf_hdl.state.counters import Activity


@runtime_checkable
class Clocked(Protocol):
    cycles: int
    latencies: Counter[int]

    def activity(self) -> dict[Activity, float]: ...


def cycle_figures(cycles: int, samples: int) -> dict[str, Any]:
    return {"cycles": int(cycles), "cycles_per_sample": ratio(cycles, samples)}


def clock_figures(backend: Clocked, samples: int) -> dict[str, Any]:
    spent = {activity.name.lower(): clocks for activity, clocks in backend.activity().items()}
    figures = cycle_figures(backend.cycles, samples)
    if counted := sum(spent.values()):  # a compact core has no counters
        spent["idle"] = max(backend.cycles - counted, 0)
        figures["cycle_breakdown"] = {name: ratio(clocks, samples) for name, clocks in spent.items()}
    if backend.latencies:
        clocks, counts = zip(*backend.latencies.items(), strict=True)
        quantiles = np.quantile(clocks, [0, 0.5, 1], weights=counts, method="inverted_cdf").tolist()
        figures["latency"] = dict(zip(("least", "typical", "worst"), quantiles, strict=True))
    return figures
