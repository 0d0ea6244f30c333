"""Generated files end in their own checksum, so that an edited one is never replaced."""

import hashlib
import re
from pathlib import Path

from arf_hdl.errors import ArfError

_COMMENTS = {
    **dict.fromkeys((".v", ".hex", ".h"), "// {}\n"),
    **dict.fromkeys((".toml", ".core"), "# {}\n"),
    ".md": "<!-- {} -->\n",
}
_TITLE = "Generated with checksum"


def sealed(file: Path, text: str) -> str:
    return text + _COMMENTS[file.suffix].format(f"{_TITLE} {hashlib.sha256(text.encode()).hexdigest()[:16]}")


def holds(file: Path, text: str) -> bool:
    return file.is_file() and _without_seal(_read(file)) == text


def require_unedited(file: Path) -> None:
    if file.exists() and (text := _read(file)) != sealed(file, _without_seal(text)):
        raise ArfError(
            f"{file} was edited, or not written by generate; move or delete it, or name another folder"
        )


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def _without_seal(text: str) -> str:
    last_line = text.rfind("\n", 0, -1) + 1  # a state's file may have millions of others
    return text[:last_line] if re.fullmatch(rf"\S+ {_TITLE} .*\n", text[last_line:]) else text
