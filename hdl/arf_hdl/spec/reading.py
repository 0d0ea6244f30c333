"""The `[reading]` table of a specification."""

import codecs
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from arf_hdl.spec.features import Names
from arf_hdl.spec.settings import Table


def _text_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is no text encoding; try utf-8, cp1252 or shift_jis") from None
    return codecs.lookup(name).name


def _separator(text: str) -> str:
    if len(text) != 1 or text in '"\r\n0123456789':
        raise ValueError(f"must be one character, and no digit or quote, not {text!r}")
    return text


class Reading(Table):
    """How the data file was saved. Each file is still examined: these settle only what it leaves in doubt."""

    separator: Annotated[str, AfterValidator(_separator)] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: Annotated[str, AfterValidator(_text_encoding)] | None = None
    header: bool | None = None
    title_rows: int | None = Field(None, ge=0, description="Lines above the table.")
    missing: Names = Field((), description="Further marks for a missing value, in any column.")
