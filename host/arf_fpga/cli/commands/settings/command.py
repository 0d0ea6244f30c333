"""The command line of `settings`."""

from collections.abc import Mapping
from inspect import cleandoc
from typing import Any

import click

from arf_fpga.cli.options import shared_options
from arf_fpga.cli.output import print_columns, print_json
from arf_fpga.cli.sections import command
from arf_fpga.texts import setting_text

_WIDTH = 100


@command
@shared_options
def settings(as_json: bool, **options: Any) -> None:
    """List the settings and presets, with their costs.

    Each is a key for --set. Costs are estimated for DATA or --spec; without either, for 8 numeric features
    and 2 classes.
    """
    from arf_fpga.cli.commands.settings.catalogue import (
        EXAMPLE,
        TABLES,
        describe_presets,
        describe_settings,
        estimated,
    )
    from arf_fpga.request import Request
    from arf_hdl.spec.presets import choose_settings

    request = Request(**options)
    if request.data is None and request.spec_file is None:
        spec = EXAMPLE.with_settings(*choose_settings(None, request.preset, request.settings()))
    else:
        spec = request.spec(must_fit=False)
    board = request.board_for(spec.hardware)
    basis = {"features": len(spec.features), "classes": spec.label.count, "board": board.name}
    described, presets, present = (
        describe_settings(spec, board),
        describe_presets(spec, board),
        estimated(spec, board),
    )
    if as_json:
        print_json(
            {**basis, "method": "estimated", "estimate": present, "settings": described, "presets": presets}
        )
        return
    _say("Figures are estimated for {features:,} features and {classes} classes, on {board}.".format(**basis))
    _say(f"With the values below: {_amounts(present, ',')}.")
    for table, model in TABLES.items():
        click.secho(f"\n[{table}] {cleandoc(model.__doc__)}", bold=True)
        for setting in described:
            if setting["table"] == table:
                _print_setting(setting)
    click.secho("\nPresets, for --preset", bold=True)
    _print_presets(presets)


def _say(text: str, indent: str = "") -> None:
    click.echo(click.wrap_text(text, _WIDTH, indent, indent))


def _titles() -> dict[str, str]:
    from arf_boards.resources import TITLES

    return TITLES | {"cycles_per_sample": "cycles a sample"}


def _amounts(figures: Mapping[str, Any], form: str) -> str:
    return ", ".join(f"{figures[name]:{form}} {title}" for name, title in _titles().items() if figures[name])


def _print_setting(setting: Mapping[str, Any]) -> None:
    key = setting["key"]
    default = (
        "" if setting["value"] == setting["default"] else f"; default {setting_text(setting['default'])}"
    )
    click.echo(
        f"\n{click.style(key, bold=True)}={setting_text(setting['value'])}  ({setting['range']}{default})"
    )
    _say(setting["meaning"], "    ")
    _say(f"Cost: {setting['cost']}", "    ")
    if step := setting["step"]:
        _say(f"At {setting_text(step['value'])}: {_amounts(step['changes'], '+,')}.", "    ")


def _print_presets(presets: list[dict[str, Any]]) -> None:
    click.echo()
    print_columns(([preset["name"], preset["meaning"]] for preset in presets), texts=2)
    click.echo()
    lines = [["", *(preset["name"] for preset in presets)]]
    for key in presets[0]["settings"]:
        if len(set(values := [setting_text(preset["settings"][key]) for preset in presets])) > 1:
            lines.append([key, *values])
    estimates = [preset["estimate"] for preset in presets]
    for name, title in _titles().items():
        if any(found and found[name] for found in estimates):
            lines.append([title, *(f"{found[name]:,}" if found else "" for found in estimates)])
    lines.append(["fits the board", *("yes" if found and found["fits"] else "no" for found in estimates)])
    print_columns(lines)
