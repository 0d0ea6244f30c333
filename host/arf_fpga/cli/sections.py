"""A command's --help in sections, since `run` alone has some fifty options."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

_OWN = "Options"


class _Option(click.Option):
    def __init__(self, *arguments: Any, section: str, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.section = section

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        extra = super().get_help_extra(ctx)
        extra.pop("range", None)  # most are far beyond any use, and a refusal states them
        return extra


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {_OWN: []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", _OWN), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


def option_under(title: str) -> Callable[..., Any]:
    """Like `click.option`, for the section with this title."""
    return partial(click.option, cls=_Option, section=title)


def command(function: Callable[..., None]) -> click.Command:
    return click.command(cls=_Command)(function)


option = option_under(_OWN)
