"""`infer_spec` on arrays, data frames and dicts."""

import numpy as np
import pandas as pd
import pytest

from arf_fpga import ArfError, infer_spec
from arf_fpga.coding.encoding import Encoder
from arf_fpga.data.memory import MemoryTable, columns_of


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
        ({"x": [1, 2], "y": [1, 1]}, {}, "In Python, give infer_spec label=, ignore=, spare_classes="),
        (3, {}, "must be a table, not 3"),
        ("led-abrupt", {}, "did you mean led-abrupt-"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(ArfError, match=message):
        infer_spec(data, **options)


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


def test_a_masked_cell_is_missing():
    X, y = np.ma.masked_equal([[1.5], [-999], [-999], [-999], [2.5]], -999), [0, 1, 0, 1, 0]
    for data in [X, list(X), {"column0": X[:, 0]}, {"column0": list(X[:, 0])}]:
        assert infer_spec(data, y) == infer_spec(X.filled(np.nan), y)
    assert infer_spec(X, np.ma.masked_equal([0, 1, 9, 1, 0], 9)).label.classes == ("0", "1")


def test_numpy_integers_are_integers():
    spec = infer_spec(np.eye(3), ignore=np.int64(0), trees=np.int64(5))
    assert (spec.ignore, spec.learner.trees) == (("column0",), 5)


@pytest.mark.parametrize("cells", [[0.5, None, 3, 7], [2**53, 2**53 + 1, 1, 1], [True, 2.5, None, 4]])
def test_python_numbers_are_coded_as_their_spellings_are(cells):
    spec = infer_spec({"x": cells, "n": cells}, [0, 1, 0, 1], nominal="n")
    rows = [{"x": cell, "n": cell, "label": 0} for cell in cells]
    spelt = [row | {"n": None if row["n"] is None else str(row["n"])} for row in rows]
    codes = [next(Encoder(spec).read(MemoryTable(columns_of(table)))).codes for table in (rows, spelt)]
    assert (
        codes[0].tolist()
        == codes[1].tolist()
        == [Encoder(spec).encode_row([c, c])[0].tolist() for c in cells]
    )


def test_the_keywords_for_a_file_change_nothing_and_are_noted(caplog):
    assert infer_spec(np.eye(3), header=False, separator=";", missing=None) == infer_spec(np.eye(3))
    assert "separator= is for reading a file" in caplog.text
