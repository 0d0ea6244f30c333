"""The README and the pages of the manual, parsed."""

import re
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from checkout import CHECKOUT, DOCS

PAGES = [CHECKOUT / "README.md", *sorted(DOCS.rglob("*.md"))]


class Block(NamedTuple):
    """A fenced block. `file=NAME` after its language says where the reader saves it."""

    language: str
    file: str
    text: str
    line: int

    @property
    def commands(self):
        """Those of a shell block, without comments."""
        lines = self.text.replace("\\\n", " ").splitlines() if self.language == "sh" else []
        return [re.sub(r"\s+# .*", "", line) for line in lines]


def title(page):
    return page.relative_to(CHECKOUT).as_posix()


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def _inline(page, *kinds):
    return [child for token in _tokens(page) for child in token.children or [] if child.type in kinds]


def blocks(page):
    fences = [(token, token.info.partition(" file=")) for token in _tokens(page) if token.type == "fence"]
    return [Block(language, file, token.content, token.map[0] + 1) for token, (language, _, file) in fences]


def commands(page):
    return [command for block in blocks(page) for command in block.commands]


def code_spans(page):
    return [span.content for span in _inline(page, "code_inline")]


def links(page):
    return [link.attrGet("href") or link.attrGet("src") for link in _inline(page, "link_open", "image")]


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = _tokens(page)
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
