"""Results on standard output, for people or as JSON."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

from arf_fpga.evaluation.figures import figure_rows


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


def print_columns(rows: Iterable[Sequence[str]], *, texts: int = 1) -> None:
    """The first `texts` columns are flush left, and the others flush right."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{'<' if n < texts else '>'}{widths[n]}}" for n, cell in enumerate(row))
        click.echo("  ".join(cells).rstrip())
