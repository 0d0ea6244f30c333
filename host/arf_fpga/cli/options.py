"""The argument and the options that the commands share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from arf_fpga.cli.sections import option, option_under
from arf_fpga.texts import parse_value

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


class Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if math.isnan(number := super().convert(value, param, ctx)):  # which passes any range
            self.fail("expected a number", param, ctx)
        return number


def positive(most: float) -> Number:
    return Number(0, most, min_open=True)


def _group(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for add in reversed(options):
            command = add(command)
        return command

    return decorate


def _pairs(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise click.BadParameter(f"expected {parameter.metavar}, not {text!r}")
    return {key.strip(): value.strip() for key, _, value in (text.rpartition("=") for text in texts)}


def _settings(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, Any]:
    return {key: parse_value(text) for key, text in _pairs(context, parameter, texts).items()}


_data_option = option_under("Reading DATA")
_column_option = option_under("Columns")
_forest_option = option_under("The forest")
_chip_option = option_under("The chip")
_label_option = option_under("Learning")

json_option = option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")

folder_option = option(
    "-o", "--output", metavar="DIR", type=FOLDER, required=True, help="The folder to write to."
)

set_option = _forest_option(
    "--set",
    "assignments",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_settings,
    help="Any other setting; `settings` lists them.",
)

_forest_options = _group(
    _forest_option(
        "--spec", "spec_file", type=FILE, help="Use this specification; default: infer one from DATA."
    ),
    _forest_option("--preset", metavar="NAME", help="default, large, fast or ridder."),
    _forest_option("--trees", metavar="N", type=int, help="Voting trees."),
    _forest_option("--lanes", metavar="N", type=int, help="Pipelines side by side."),
    _forest_option("--seed", metavar="N", type=int, help="Seed of the forest, and of a built-in stream."),
    set_option,
)

_chip_options = _group(
    _chip_option("--board", metavar="NAME", help="The board that the forest must fit; `boards` lists them."),
    _chip_option("--family", metavar="NAME", help="In place of a board: ecp5, ice40, xc7 or xcup."),
    _chip_option(
        "--budget",
        metavar="RESOURCE=N",
        multiple=True,
        callback=_settings,
        help="The most lut, ff, bram, uram or dsp that the forest may use.",
    ),
)

_column_options = _group(
    _column_option(
        "--label",
        metavar="COLUMN",
        help="The column to predict, by name or 0-based index; default: the last.",
    ),
    _column_option("--ignore", metavar="COLUMN", multiple=True, help="Leave a column out."),
    _column_option(
        "--keep", metavar="COLUMN", multiple=True, help="Use a column that looks like an id or a date."
    ),
    _column_option(
        "--nominal", metavar="COLUMN", multiple=True, help="Read a column's values as categories."
    ),
    _column_option(
        "--integer",
        metavar="COLUMN=TYPE",
        multiple=True,
        callback=_pairs,
        help="Take a column as raw integers, such as adc=u12 or adc=s12.",
    ),
    _column_option(
        "--spare-classes",
        metavar="N",
        type=click.IntRange(0, 256),
        help="Codes for classes that come later; default: 2 with init, else none.",
    ),
    _column_option(
        "--spare-categories",
        metavar="N",
        type=click.IntRange(0, 65_535),
        help="The same for each feature's categories; default: 4 or more with init.",
    ),
    _column_option(
        "--grow/--no-grow", default=None, help="Whether the model adds codes when the spare ones run out."
    ),
)

_data_options = _group(
    _data_option(
        "--limit",
        metavar="ROWS",
        type=click.IntRange(1, 10**12),
        help="Run only the first rows. A specification is still inferred from all.",
    ),
    _data_option(
        "--header/--no-header", default=None, help="Whether a CSV file's first row names its columns."
    ),
    _data_option("--separator", metavar="CHARACTER", help="Between a CSV file's cells; also tab or space."),
    _data_option("--decimal", type=click.Choice([".", ","]), help="The mark before a number's decimals."),
    _data_option("--encoding", metavar="NAME", help="Of a text file; default: Unicode, or else cp1252."),
    _data_option("--title-rows", metavar="N", type=click.IntRange(0), help="Lines above a CSV file's table."),
    _data_option("--missing", metavar="MARK", multiple=True, help="Also means missing, such as -9999."),
    _data_option(
        "--binary/--no-binary",
        default=None,
        help="Give a built-in stream the papers' binary features, as --preset ridder does.",
    ),
)

# All but --json make up a `Request`.
shared_options = _group(
    click.argument("data", required=False),
    _forest_options,
    _chip_options,
    _column_options,
    _data_options,
    json_option,
)

schedule_options = _group(
    _label_option(
        "--label-delay", metavar="N", type=click.IntRange(0, 10**9), help="Learn each row N rows later."
    ),
    _label_option(
        "--label-fraction",
        metavar="F",
        type=click.FloatRange(0, 1),
        help="Learn only a random share of the labels, from 0 to 1, and score all.",
    ),
    _label_option("--recency/--no-recency", default=None, help="Whether a leaf may predict its last label."),
)
