"""`arf-fpga streams`: lists the built-in streams."""

from arf_fpga.cli.options import json_option
from arf_fpga.cli.output import print_json, print_table
from arf_fpga.cli.sections import command
from arf_fpga.data.streams import ROWS, STREAMS


@command
@json_option
def streams(as_json: bool) -> None:
    """List the built-in streams."""
    descriptions = {name: f"{ROWS:,} rows, {stream.description}" for name, stream in STREAMS.items()}
    if as_json:
        print_json({"streams": [{"name": name, "description": text} for name, text in descriptions.items()]})
    else:
        print_table(descriptions.items())
