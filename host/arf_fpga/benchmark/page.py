"""A Markdown page with sections that a command rewrites."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from arf_hdl.errors import ArfError


def require_sections(page: Path, names: Iterable[str]) -> None:
    text = page.read_text(encoding="utf-8")
    for name in names:
        if not _section(name).search(text):
            raise ArfError(f"{page} lacks the lines <!-- begin {name} --> and <!-- end {name} -->; add them")


def rewrite_sections(page: Path, sections: Mapping[str, str]) -> None:
    text = page.read_text(encoding="utf-8")
    for name, content in sections.items():
        text = _section(name).sub(f"\n{content}\n".replace("\\", r"\\"), text)
    page.write_text(text, encoding="utf-8", newline="\n")


def _section(name: str) -> re.Pattern[str]:
    return re.compile(f"(?<=<!-- begin {name} -->).*?(?=<!-- end {name} -->)", re.DOTALL)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], names: int = 1) -> str:
    """Names in the first columns, and figures in the others."""
    lines = [header, ["---"] * names + ["--:"] * (len(header) - names), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
