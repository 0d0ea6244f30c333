"""The argument and the options that the commands share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from arf_fpga.setting_text import parse_value

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")


class Positive(click.FloatRange):
    def __init__(self, most: float) -> None:
        super().__init__(0, most, min_open=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if math.isnan(number := super().convert(value, param, ctx)):  # which passes any range
            self.fail("expected a number", param, ctx)
        return number


def _group(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _pairs(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise click.BadParameter(f"expected {option.metavar}, not {text!r}")
    return {key.strip(): value.strip() for key, _, value in (text.rpartition("=") for text in texts)}


def _settings(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, Any]:
    return {key: parse_value(text) for key, text in _pairs(context, option, texts).items()}


set_option = click.option(
    "--set",
    "assignments",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_settings,
    help="Any field of [learner] or [hardware].",
)

# These make up a `Request`.
shared_options = _group(
    click.argument("data", required=False),
    click.option("--spec", "spec_file", type=FILE, help="Use this specification; default: infer one."),
    click.option(
        "--label",
        metavar="COLUMN",
        help="The column to predict, by name or 0-based index; default: the last.",
    ),
    click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave a column out."),
    click.option("--nominal", metavar="COLUMN", multiple=True, help="Read a column's values as categories."),
    click.option(
        "--keep", metavar="COLUMN", multiple=True, help="Use a column that looks like an id or a date."
    ),
    click.option(
        "--integer",
        metavar="COLUMN=TYPE",
        multiple=True,
        callback=_pairs,
        help="A raw integer, such as adc=u12 or s12.",
    ),
    click.option(
        "--spare-classes",
        metavar="N",
        type=click.IntRange(0, 256),
        help="Codes for classes that come later; default: 2 with init, else none.",
    ),
    click.option(
        "--spare-categories",
        metavar="N",
        type=click.IntRange(0, 65_535),
        help="The same for each feature's categories; default: 4 or more with init.",
    ),
    click.option(
        "--grow/--no-grow", default=None, help="Whether the model adds codes when the spare ones run out."
    ),
    click.option(
        "--header/--no-header", default=None, help="Whether a CSV file's first row names its columns."
    ),
    click.option("--separator", metavar="CHARACTER", help="Between a CSV file's cells; also tab or space."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The mark before a number's decimals."),
    click.option("--encoding", metavar="NAME", help="Of a text file; default: Unicode, or else cp1252."),
    click.option("--title-rows", metavar="N", type=click.IntRange(0), help="Lines above a CSV file's table."),
    click.option("--missing", metavar="MARK", multiple=True, help="Also means missing, such as -9999."),
    click.option(
        "--binary/--no-binary",
        default=None,
        help="Give a built-in stream the papers' binary features, as --preset ridder does.",
    ),
    click.option(
        "--limit",
        metavar="ROWS",
        type=click.IntRange(1, 10**12),
        help="Use only the first rows. Inference reads all.",
    ),
    click.option("--preset", metavar="NAME", help="default, large, fast or ridder."),
    click.option("--trees", metavar="N", type=int, help="Voting trees."),
    click.option("--lanes", metavar="N", type=int, help="Pipelines side by side."),
    click.option("--seed", metavar="N", type=int, help="Seed of the forest, and of a built-in stream."),
    set_option,
    click.option("--board", metavar="NAME", help="The board that the forest must fit; see `boards`."),
    click.option("--family", metavar="NAME", help="In place of a board: ecp5, ice40, xc7 or xcup."),
    click.option(
        "--budget",
        metavar="RESOURCE=N",
        multiple=True,
        callback=_settings,
        help="The most lut, ff, bram, uram or dsp that it may use.",
    ),
    json_option,
)

schedule_options = _group(
    click.option(
        "--label-delay", metavar="N", type=click.IntRange(0, 10**9), help="Learn each row N rows later."
    ),
    click.option(
        "--label-fraction",
        metavar="F",
        type=click.FloatRange(0, 1),
        help="Learn only a random share F of the labels, and score all.",
    ),
    click.option("--recency/--no-recency", default=None, help="Whether a leaf may predict its last label."),
)
