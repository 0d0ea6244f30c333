"""Runs that write a report, and what a browser would make of it."""

import csv
import re
from collections import defaultdict
from html.parser import HTMLParser
from pathlib import Path

import numpy as np

from command_line import as_json


class Page(HTMLParser):
    def __init__(self, path="page.html"):
        super().__init__()
        self.tags, self.attributes, self.sections = set(), set(), defaultdict(str)
        self._section = "top"
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(attributes)
        if tag == "section":
            self._section = dict(attributes)["id"]
        if tag in ("td", "th", "dd", "dt", "title"):
            self.sections[self._section] += " "

    def handle_data(self, text):
        self.sections[self._section] += text

    def __getitem__(self, section):
        return " ".join(self.sections[section].split())

    def windows(self):
        """Each window's first and last row, and its figures by title."""
        found = re.findall(
            r"Rows ([\d,]+) to ([\d,]+)\n(.*?drifts: [\d,]+)", self.sections["accuracy"], re.DOTALL
        )
        once = dict.fromkeys(found)  # a zoomed chart repeats them
        return [
            (
                int(first.replace(",", "")),
                int(last.replace(",", "")),
                dict(re.findall(r"(\w[^:;\n]*): ([\d.]+)", text)),
            )
            for first, last, text in once
        ]


def run(options, page="page.html"):
    return as_json(f"run {options}" + (f" --report {page}" if page else ""))


def write_table(header, rows, path="data.csv"):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def write_drifting(rows=3000):
    """The labels flip half way."""
    x = np.random.default_rng(0).integers(0, 100, (rows, 2))
    labels = np.where((x[:, 0] > 40) ^ (np.arange(rows) >= rows // 2), "high", "low")
    write_table(["level", "noise", "state"], zip(*x.T, labels, strict=True))
