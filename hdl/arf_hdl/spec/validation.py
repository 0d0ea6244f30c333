"""Pydantic's findings, as one line that names the field."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from arf_hdl.errors import ArfError


@contextmanager
def naming_the_field(context: str = "") -> Iterator[None]:
    """Turn a ValidationError into an ArfError, with `context` before its message."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
        problem = first["msg"].removeprefix("Value error, ").replace(" after validation", "")
        problem = problem.replace("Tuple", "List").replace("tuple", "list")
        if first["type"] == "extra_forbidden":
            problem = "there is no such field"
        elif first["type"].startswith("union_tag"):
            field, problem = f"{field}.kind", "must be 'numeric', 'binary', 'nominal' or 'integer'"
        elif first["type"] != "value_error" and isinstance(first["input"], str | int | float):
            problem += f", not {reprlib.repr(first['input'])}"
        parts = (context, field.lstrip("."), problem[0].lower() + problem[1:])
        raise ArfError(": ".join(part for part in parts if part)) from None
