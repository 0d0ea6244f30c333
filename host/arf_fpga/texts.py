"""Values as text: settings as the command line takes them, and lines of a CSV file."""

import csv
import tomllib
from collections.abc import Iterable, Mapping
from io import StringIO
from typing import Any


def parse_value(text: str) -> Any:
    """As TOML reads it. Anything else stays text, for the field to accept or refuse by name."""
    try:
        return tomllib.loads(f"value = {text.lower()}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def setting_text(value: Any) -> str:
    """As `--set` takes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def settings_text(settings: Mapping[str, Any]) -> str:
    return " ".join(f"{key}={setting_text(value)}" for key, value in settings.items())


def csv_line(cells: Iterable[Any]) -> str:
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue()
