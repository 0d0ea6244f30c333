"""Sweeps of data.csv into t.csv."""

import csv
from pathlib import Path

from command_line import as_json, refused

GRID = "--grid trees=1,3 --grid slots=2,32 --seeds 2"


def sweep(options=GRID, data="data.csv"):
    return as_json(f"sweep {data} -o t.csv {options}")


def refusal(options, data="data.csv"):
    """It must be brief, and leave every file as it was."""
    errors = refused(f"sweep {data} -o t.csv {options}").stderr
    assert len(errors.splitlines()) <= 2, errors
    return errors


def table(path="t.csv"):
    """Its rows in any order, without their times."""
    rows = csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines())
    return sorted(tuple((row | {"seconds": ""}).items()) for row in rows)
