"""Numbers with a decimal comma, or with marks between their thousands."""

import pytest

from arf_fpga import ArfError

pytestmark = pytest.mark.usefixtures("each_parser")


@pytest.mark.parametrize("cells", ['"1,234.5" "2,000" 7', "1.234,5 2.000 7", "1\u00a0234,5 2\u00a0000 7"])
def test_marks_between_thousands(read, cells):
    def table(cells):
        return "x;y\n" + "".join(f"{cell};{row % 2}\n" for row, cell in enumerate(cells.split(" ")))

    assert read(table(cells)) == read(table("1234.5 2000 7"))


@pytest.mark.parametrize(
    "cells", ["850 1.234 2.375", "0 1.200 2.375", "850 1.200 2.5", "850.000 1.200 2.375"]
)
def test_three_decimals_alone_are_no_thousands(read, cells):
    text = "x;y\n" + "".join(f"{cell};{row % 2}\n" for row, cell in enumerate(cells.split()))
    assert read(text) == read(text, decimal=".")


@pytest.mark.parametrize("repeats", [1, 20])
def test_points_that_may_part_thousands_are_asked_about(read, monkeypatch, repeats):
    monkeypatch.setattr("arf_fpga.data.database.QUICK_FROM", 100)
    text = "x;y\n" + "850;a\n1.200;a\n15.375;b\n" * repeats
    with pytest.raises(ArfError, match=r"line 3: '1.200' could have decimals or thousands"):
        read(text)
    assert read(text, decimal=",") == read(text.replace(".", ""))


@pytest.mark.parametrize("separator", [" ", ";", "\t"])
def test_decimal_commas_on_every_line_are_no_separators(read, separator):
    clean = "1.5,2.25,red,yes\n-2.5,0.5,blue,no\n7.5,1.5,red,no\n"
    assert read(clean.replace(",", separator).replace(".", ","))[1:] == read(clean)[1:]
