import csv
import json
from pathlib import Path

from host.report.pages import invoke

GRID = "--grid trees=1,3 --grid slots=2,32 --seeds 2"


def sweep(options=GRID, data="data.csv"):
    result = invoke(f"sweep {data} -o t.csv {options} --json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def refusal(options, data="data.csv"):
    """It must be brief, and leave every file as it was."""
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = invoke(f"sweep {data} -o t.csv {options}")
    assert result.exit_code and len(result.stderr.splitlines()) <= 2, result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    return result.stderr


def table(path="t.csv"):
    """Its rows in any order, without their times."""
    rows = csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines())
    return sorted(tuple((row | {"seconds": ""}).items()) for row in rows)
