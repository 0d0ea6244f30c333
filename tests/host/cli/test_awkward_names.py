"""Names that mean something to HTML, a spreadsheet, Verilog, C or a shell, in the files of a run."""

import csv
from pathlib import Path

import pytest

from arf_fpga import Spec
from arf_fpga.checkpoint import Checkpoint
from command_line import succeed

NAMES = ["</script>", "=1+1", "module", 'a"; b', "größe"]


@pytest.mark.parametrize("known", [2, 5], ids=["adopted", "declared"])
def test_they_stay_text_as_columns_categories_and_classes(known):
    for file, values in (("first.csv", NAMES[:known]), ("all.csv", NAMES)):
        with Path(file).open("w", encoding="utf-8", newline="") as text:
            csv.writer(text).writerows([NAMES, *([value] * len(NAMES) for value in values * 9)])
    succeed("init first.csv --header --spare-classes 3")
    succeed("run all.csv --spec forest.toml --save c --predictions p.csv --windows w.csv")

    assert Spec.load("forest.toml").columns == NAMES
    assert all(
        {*column.names} == {*NAMES} for column in Checkpoint.load(Path("c")).spec.categoricals.values()
    )
    rows = list(csv.DictReader(Path("p.csv").read_text(encoding="utf-8").splitlines()))
    written = [name.replace("=", "'=") for name in NAMES]  # or a spreadsheet would run it
    assert [row["label"] for row in rows] == written * 9
    assert {row["prediction"] for row in rows} <= {*written}
    assert not any(name in Path("w.csv").read_text() for name in NAMES)
