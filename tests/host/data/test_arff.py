import pytest

from arf_fpga import ArfError

pytestmark = pytest.mark.usefixtures("each_parser")

HEADER = """% A comment
@RELATION test
@ATTRIBUTE\t'the size'\tINTEGER % in cm
@attribute colour {red, 'dark blue', '?'}
@attribute flag {on,off}
@attribute class {z, a, never}
@data
"""
DENSE = HEADER + "1.5,red,on,z\n0,'dark blue',off,a\n?,'?',on,z\n2,?,off,?\n"


def test_declarations_set_kinds_and_orders(read):
    spec, codes, labels = read(DENSE, "data.arff")
    assert [feature.kind for feature in spec.features] == ["numeric", "nominal", "binary"]
    assert (spec.features[0].name, spec.features[0].center) == ("the size", 1.5)
    assert [row[1:] for row in codes] == [[1, 0], [2, 1], [3, 0], [0, 1]]
    assert (spec.label.classes, labels) == (("z", "a", "never"), [0, 1, 0, -1])


@pytest.mark.parametrize(
    "rows",
    [
        "\n1.5,red,on,z,\n0,'dark blue',off,a,\n?,'?',on,z,\n2,?,off,?,\n",
        "{0 1.5}\n{1 'dark blue', 2 off, 3 a}\n% between rows\n{0 ?, 1 '?'}\n2,?,off,?\n",
        "1.5,red,on,z % it's 5%\n0,'dark blue',off,a\t%\n{0 ?, 1 '?'} % sparse\n2,?,off,?, % last\n",
        "1.5\tred\ton\tz\n0\t'dark blue'\toff\ta\n? '?'  on z\n2,\t?\t, off,?\n",
        "{0 1.5}\n{1 'dark blue', 2 off, 3 a}\n{0 ?, 1 '?'}\n{0 2,1 ?,2 off,3 ?}\n",
    ],
    ids=["as MOA writes it", "sparse and dense", "comments", "tabs and spaces", "sparse"],
)
def test_other_forms_read_the_same(read, rows):
    assert read(HEADER + rows) == read(DENSE)


def test_strings_and_dates_are_categories(read):
    text = "@relation r\n@attribute s string\n@attribute d date 'yyyy-MM'\n@attribute y {a,b}\n@data\n"
    spec, _, _ = read(text + "p,2020-01,a\nq,2020-02,b\n")
    assert [feature.values for feature in spec.features] == [("p", "q"), ("2020-01", "2020-02")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DENSE + "1,100%,on\n", "line 12: expected 4 values"),
        (DENSE + "1,pink,on,z\n", "line 12: .*pink"),
        (DENSE + "1,5%,on,z\n", "line 12: .*5%"),
        (DENSE + "big,red,on,z\n", "line 12: Invalid numerical value"),
        (DENSE.replace("{on,off}", "{" + "value," * 60), "line 5: Bad @ATTRIBUTE type"),
        (HEADER.replace("@data\n", ""), "line 6"),
        (DENSE.replace("{on,off}", "{}"), "line 5: the attribute declares no values"),
        (DENSE + "1,red,on,5% off\n", "line 12: [^%]*% off"),
    ],
    ids=["short", "undeclared", "percent", "word", "open brace", "no data", "no values", "one percent sign"],
)
def test_errors_name_the_line(read, content, message):
    with pytest.raises(ArfError, match=message):
        read(content)


@pytest.mark.parametrize("row", ["1,red,on,z,{3}", "{0 1}, {0.5}"])
def test_instance_weights_are_refused_by_name(read, row):
    with pytest.raises(ArfError, match="line 8: instance weights are not read"):
        read(HEADER + row)


def test_a_quoted_percent_sign_is_no_comment(read):
    spec, _, _ = read("@relation r\n@attribute s string\n@attribute y {a,b}\n@data\n'5 % off',a % sale\n")
    assert spec.features[0].values == ("5 % off",)


SMALL = "@relation r\n@attribute x real\n@attribute y {p,q}\n@data\n1,p\n2.5,q\n"


@pytest.mark.parametrize(
    "rows", ["?, q,\n7, ?,\n", "?,'q'\n% between\n\n'7',?\n", "?,q % why\n7,?\n", "?,q\n,\n7,?\n,\n"]
)
def test_rows_that_are_nearly_csv_read_the_same(read, rows):
    assert read(SMALL + rows) == read(SMALL + "{0 ?, 1 q}\n{0 7, 1 ?}\n")


@pytest.mark.parametrize("row", ["3,r", "3,p,p", "3,p,?", "NA,p"])
def test_a_bad_row_among_plain_ones_is_named(read, row):
    with pytest.raises(ArfError, match="line 7: "):
        read(f"{SMALL}{row}\n4,p\n")


def test_a_blank_before_a_value_counts_only_within_quotes(read):
    assert read(SMALL.replace("{p,q}", "{p,q,' q'}") + "3, q\n4,' q'\n")[2] == [0, 1, 1, 2]


def test_a_stray_line_in_the_header_is_passed_over(read):
    assert read(SMALL.replace("@data", "sets: {}\n@data")) == read(SMALL)


def test_a_sparse_row_leaves_out_the_string_0(read):
    header = "@relation r\n@attribute s string\n@attribute t string\n@attribute y {a,b}\n@data\n"
    assert read(header + "{0 p,1 p}\n{0 q,2 b}\n") == read(header + "p,p,a\nq,0,b\n")


def test_a_declared_range_is_passed_over(read):
    assert read(SMALL.replace("real", "integer [0, 5]")) == read(SMALL)


@pytest.mark.parametrize("end", ["3", "3,'p", "{0 3,1"])
def test_a_file_that_is_cut_short_is_named(read, end):
    with pytest.raises(ArfError, match=r"line 7: .*cut short"):
        read(SMALL + end)
