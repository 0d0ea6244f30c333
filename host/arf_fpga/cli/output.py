"""Results on standard output, for people or as JSON."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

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


def print_json(result: Mapping[str, Any]) -> None:
    click.echo(json.dumps(result, allow_nan=False))


def print_table(rows: Iterable[tuple[str, str]]) -> None:
    rows = list(rows)
    width = max(len(title) for title, _ in rows)
    for title, text in rows:
        click.echo(f"{title:{width}}  {text}")


def print_figures(result: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        print_table(figure_rows(result))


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


def setting_text(value: Any) -> str:
    """As `--set` takes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def settings_text(settings: Mapping[str, Any]) -> str:
    return " ".join(f"{key}={setting_text(value)}" for key, value in settings.items())


def print_columns(rows: Iterable[Sequence[str]], *, texts: int = 1) -> None:
    """The first `texts` columns are flush left, and the others flush right."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{'<' if n < texts else '>'}{widths[n]}}" for n, cell in enumerate(row))
        click.echo("  ".join(cells).rstrip())
