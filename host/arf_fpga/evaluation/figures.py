"""A run's figures, as titles and texts for people."""

from collections.abc import Mapping
from typing import Any

_PERCENT = "{:.2%}"
_FIGURES = {
    "samples": ("samples", "{:,}"),
    "scored": ("with a label", "{:,}"),
    "accuracy": ("accuracy", _PERCENT),
    "no_change": ("no-change baseline", _PERCENT),
    "majority": ("majority baseline", _PERCENT),
    "kappa": ("kappa", "{:.3f}"),
    "kappa_temporal": ("kappa-temporal", "{:.3f}"),
    "drift_warnings": ("drift warnings", "{:,}"),
    "drifts": ("drifts", "{:,}"),
    "reuse_rate": ("reuse rate", _PERCENT),
    "reused_trees": ("trees brought back", "{:,}"),
    "pool_trees": ("trees in the pool", "{:,}"),
    "pool_states": ("states in the pool", "{:,}"),
    "seconds": ("seconds", "{:.3f}"),
    "river_accuracy": ("river's accuracy", _PERCENT),
    "river_seconds": ("river's seconds", "{:.3f}"),
    "mismatches": ("mismatches with the model", "{:,}"),
    "cycles": ("cycles", "{:,}"),
    "cycles_per_sample": ("cycles per sample", "{:.2f}"),
}
_GROUPS = {
    "cycle_breakdown": (
        "{:.2f}",
        {
            "visits": "  visits to trees",
            "tokens": "  tokens: splits, verdicts",
            "spacing": "  waits to revisit a tree",
            "pipeline": "  waits for the pipeline",
            "split_engine": "  waits for the split engine",
            "imbalance": "  lane imbalance",
            "back_pressure": "  back-pressure",
            "idle": "  filling and draining",
        },
    ),
    "latency": (
        "{:,} cycles",
        {"least": "latency, least", "typical": "latency, median", "worst": "latency, worst"},
    ),
}
CLOCK_KEYS = {"cycles", "cycles_per_sample", "cycle_breakdown", "latency"}


def figure_rows(result: Mapping[str, Any]) -> list[tuple[str, str]]:
    figures = [(title, form, result[key]) for key, (title, form) in _FIGURES.items() if key in result]
    for key, value in result.get("since_load", {}).items():
        figures.append((f"{_FIGURES[key][0]} since --load", _FIGURES[key][1], value))
    for key, (form, titles) in _GROUPS.items():
        figures += [(titles[name], form, value) for name, value in result.get(key, {}).items()]
    figures += [
        (f"recall of {label}", _PERCENT, recall) for label, recall in result.get("recall", {}).items()
    ]
    return [(title, "undefined" if value is None else form.format(value)) for title, form, value in figures]
