"""From a file's values to the codes of a specification."""

import numpy as np
import pytest

from arf_fpga import ArfError
from host.specifying.one_feature import table

pytestmark = pytest.mark.usefixtures("each_parser")


def test_32_bit_integers_are_exact(read):
    assert read(table([2**32 - 1, 0]), integer={"x": "u32"})[1] == [[2**32 - 1], [0]]
    assert read(table([-(2**31), -1]), integer={"x": "s32"})[1] == [[2**31], [2**32 - 1]]


@pytest.mark.parametrize("cell", [16, -1, 1.5, "inf", "high"])
def test_an_integer_out_of_range_names_line_and_column(read, cell):
    with pytest.raises(ArfError, match=f"line 3, column 'x': '?{cell}"):
        read(table([15, cell]), integer={"x": "u4"})


def test_a_saved_spec_meets_new_data(read, caplog):
    spec, _, _ = read("n,b,y\np,0,a\nq,1,b\nr,0,a\n")
    assert read("y,more,b,n\nb,1,1.0,new\na,2,,q\n", spec=spec)[1:] == ([[0, 1], [2, 0]], [1, 0])
    assert "'more'" in caplog.text
    for text, message in [
        ("n,b,y\np,0,a\np,0,c\n", "line 3, column 'y': 'c' is not among 'a', 'b'"),
        ("n,b,y\np,2,a\n", "line 2, column 'b': '2' is not among"),
        ("n,y\np,a\n", "lacks the specification's column 'b'"),
    ]:
        with pytest.raises(ArfError, match=message):
            read(text, spec=spec)


def test_the_first_unseen_category_of_each_column_is_named(read, caplog):
    spec, _, _ = read("m,n,y\np,p,a\nq,q,b\nr,r,a\n")
    read("m,n,y\nNA,p,a\nnew,other,b\nnewer,other,a\n", spec=spec)
    assert [message.split(" is ")[0] for message in caplog.messages] == [
        "column 'm': 'new'",
        "column 'n': 'other'",
    ]


def test_a_mark_for_a_missing_label_is_named(read, caplog):
    read(table(range(3), ["NA", "1", "2"]))
    assert "column 'y': 'NA' is not among" in caplog.text


def test_far_values_keep_their_order_and_a_blur_is_named(read, caplog):
    spec, _, _ = read(table(np.linspace(0, 1, 50)))
    far = [-1e300, -1e9, -1e3, 1e3, 1e6, 1e9, 1e300]
    codes = read(table(far), spec=spec)[1]
    assert (sorted(codes), len({code for (code,) in codes}), caplog.text) == (codes, len(far), "")
    read(table(1e6 + np.linspace(0, 1, 200)), spec=spec)
    assert "column 'x' has moved to about 1e+06" in caplog.text
