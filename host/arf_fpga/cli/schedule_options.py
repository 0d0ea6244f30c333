"""The options that say when labels are learnt."""

import click

from arf_fpga.cli.options import Command

_OPTIONS = [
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
]


def schedule_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
