"""`arf-fpga boards`: lists the boards."""

from arf_fpga.cli.options import json_option
from arf_fpga.cli.output import print_json, print_table
from arf_fpga.cli.sections import command


@command
@json_option
def boards(as_json: bool) -> None:
    """List the boards."""
    from arf_boards.boards import BOARDS
    from arf_boards.resources import TITLES

    entries, rows = [], []
    for name, board in BOARDS.items():
        device, link = board.device._asdict(), board.link.name if board.link else None
        entries.append({"name": name, "chip": board.chip, "family": board.family, **device, "link": link})
        amounts = ", ".join(f"{device[key]:,} {TITLES[key]}" for key in device if device[key] and key != "ff")
        rows.append((name, f"{board.chip}: {amounts}; {link}"))
    if as_json:
        print_json({"boards": entries})
    else:
        print_table(rows)
