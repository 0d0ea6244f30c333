import numpy as np
import pandas as pd
import pytest

from arf_fpga import ArfError, infer_spec
from arf_hdl.spec import BinaryFeature, NominalFeature, NumericFeature

pytestmark = pytest.mark.usefixtures("each_parser")


def table(cells, labels="ab"):
    return "x,y\n" + "".join(f"{cell},{labels[row % len(labels)]}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "feature"),
    [
        ([1, 0, "1.0"], BinaryFeature(name="x")),
        (["yes", "no"], BinaryFeature(name="x", values=("no", "yes"))),
        ([1, -1, ""], NominalFeature(name="x", values=("-1", "1"))),
        (["yes", "no", "?"], NominalFeature(name="x", values=("no", "yes"))),
        (["EU", "NA", "AS"], NominalFeature(name="x", values=("AS", "EU", "NA"))),
        (["007"] * 120 + ["M"] * 200 + ["L"], NominalFeature(name="x", values=("007", "L", "M"))),
        ([0.5, 1.5], NumericFeature(name="x", center=1, scale=1)),
        ([7, 7], NumericFeature(name="x", center=7, scale=1)),
        ([1, 2, 6, "inf"], NumericFeature(name="x", center=2, scale=8)),
        ([*range(256), 1e6], NumericFeature(name="x", center=127.5, scale=256)),
    ],
)
def test_kinds(read, small_blocks, cells, feature):
    assert read(table(cells))[0].features == (feature,)


@pytest.mark.parametrize(("offset", "step"), [(0, 1e-15), (0, 1e-6), (1e9, 1), (0, 1e15)])
@pytest.mark.parametrize("constant_rows", [0, 300])
def test_any_magnitude_stays_informative(read, offset, step, constant_rows):
    _, codes, _ = read(table([offset] * constant_rows + [offset + step * index for index in range(50)]))
    assert len({code for (code,) in codes}) == 50


def test_a_limit_gives_a_prefix_of_the_whole_file(read, small_blocks):
    text = table(["p", "q"] * 150) + "late,c\n"
    spec, codes, labels = read(text)
    assert spec.label.classes == ("a", "b", "c")
    assert read(text, limit=150) == (spec, codes[:150], labels[:150])


def test_numeric_labels_are_one_class_however_spelt(read):
    spec, _, labels = read(table(range(6), ["10", "2", "10.0", "NA", "", "2e0"]))
    assert (spec.label.classes, labels) == (("2", "10"), [1, 0, 1, -1, -1, 0])


def test_doubtful_labels_stay_classes_with_a_note(read, caplog):
    assert read(table(range(3), ["none", "Hard", "hard"]))[2] == [2, 0, 1]
    assert "'none' is read as a class" in caplog.text
    assert "'Hard' and 'hard'" in caplog.text


def test_roles_by_name_or_index(read):
    text = "y,id,zip,adc\na,1,50,-2048\nb,2,-3,2047\na,3,15,\n"
    spec, codes, _ = read(text, label=0, ignore="id", nominal=["2"], integer={"adc": "s12"})
    assert (spec.label.name, spec.ignore) == ("y", ("id",))
    assert codes == [[3, 0x800], [1, 0x7FF], [2, 0]]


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


def test_tables_in_memory_agree_with_the_file(write):
    path = write("x,n,y\n1.5,p,0\n,q,1\n4,,0\n")
    frame = pd.read_csv(path)
    spec = infer_spec(path, trees=3)
    assert spec.learner.trees == 3
    for data in [frame, frame.convert_dtypes(), frame.to_dict("list"), frame.to_dict("records")]:
        assert infer_spec(data, trees=3) == spec
    assert infer_spec(frame[["x", "n"]], frame["y"], trees=3) == spec


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"x": [1, 2], "y": [1, 1]}, {}, "only the class '1'"),
        ({"x": range(257), "y": range(257)}, {}, "more than 256 classes"),
        ({"x": [f"id{row}" for row in range(65_536)], "y": [0, 1] * 32_768}, {}, "'x' has more than 65,535"),
        (np.eye(2, 2050), {}, "2,049 features"),
        ({"size": [1, 2], "y": [0, 1]}, {"label": "sise"}, "did you mean 'size'"),
        (np.eye(3), {"label": 0, "ignore": 0}, "two roles"),
        (np.eye(3), {"integer": {0: "u33"}}, "u1 to u32"),
        (np.eye(3), {"y": [0, 1]}, "has 2 rows"),
        ({"x": [[1], [2, 3]], "y": [0, 1]}, {}, "row 0, column 'x': a cell must be a single value"),
        (np.eye(3), {"missing": -999}, "missing= is for reading a file"),
        ({"x": [1, 2], "y": [1, 1]}, {}, "In Python, give infer_spec label=, ignore=, spare_classes="),
        (3, {}, "must be a table, not 3"),
        ("led-abrupt", {}, "did you mean led-abrupt-"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(ArfError, match=message):
        infer_spec(data, **options)


def test_the_first_unseen_category_of_each_column_is_named(read, caplog):
    spec, _, _ = read("m,n,y\np,p,a\nq,q,b\nr,r,a\n")
    read("m,n,y\nNA,p,a\nnew,other,b\nnewer,other,a\n", spec=spec)
    assert [message.split(" is ")[0] for message in caplog.messages] == [
        "column 'm': 'new'",
        "column 'n': 'other'",
    ]


@pytest.mark.parametrize(
    "labels",
    [
        lambda f: f.target,
        lambda f: f[["target"]],
        lambda f: f.target.to_numpy(),
        lambda f: list(f.target * 1.0),
    ],
    ids=["series", "frame", "array", "floats"],
)
def test_the_label_is_never_a_feature(labels):
    frame = pd.DataFrame({"target": [0, 1, 1], "id": [7, 8, 9], "x": [0.5, 1.5, 4]})
    assert [feature.name for feature in infer_spec(frame, labels(frame), ignore=1).features] == ["x"]


def test_a_feature_may_be_called_label():
    spec = infer_spec({"label": ["p", "q", "p"]}, [0, 0, 1])
    assert spec.columns == ["label", "label_"]


def test_none_among_numeric_labels_is_asked_about(read):
    text = table(range(3), ["None", "1", "2"])
    with pytest.raises(ArfError, match=r"'None' could be a class .*--nominal"):
        read(text)
    spec, _, labels = read(text, nominal="y")
    assert (spec.label.classes, labels) == (("1", "2", "None"), [2, 0, 1])
    with pytest.raises(ArfError, match="line 2, column 'y': 'None' is not among"):
        read(text, classes=[1, 2])


def test_a_mark_for_a_missing_label_is_named(read, caplog):
    read(table(range(3), ["NA", "1", "2"]))
    assert "column 'y': 'NA' is not among" in caplog.text


@pytest.mark.parametrize("last", ["ye", "All"])
def test_a_class_of_the_last_row_alone_is_named(read, small_blocks, caplog, last):
    text = table(range(150), ["yes", "no"])
    read(text)
    assert not caplog.text
    read(f"{text}9,{last}")
    assert f"line 152: only this last row has the class '{last}'" in caplog.text


def test_a_masked_cell_is_missing():
    X, y = np.ma.masked_equal([[1.5], [-999], [-999], [-999], [2.5]], -999), [0, 1, 0, 1, 0]
    for data in [X, list(X), {"column0": X[:, 0]}, {"column0": list(X[:, 0])}]:
        assert infer_spec(data, y) == infer_spec(X.filled(np.nan), y)
    assert infer_spec(X, np.ma.masked_equal([0, 1, 9, 1, 0], 9)).label.classes == ("0", "1")


def test_numpy_integers_are_integers():
    spec = infer_spec(np.eye(3), ignore=np.int64(0), trees=np.int64(5))
    assert (spec.ignore, spec.learner.trees) == (("column0",), 5)
