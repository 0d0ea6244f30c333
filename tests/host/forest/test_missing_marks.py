"""A specification's marks for missing values hold for tables and single rows, as they do for files."""

import numpy as np
import pandas as pd
import pytest

from arf_fpga import Forest, infer_spec

MARKS = [-999.9, 255, "broken"]
OPTIONS = {"integer": {"count": "u8"}, "trees": 2}


@pytest.fixture(scope="module")
def tables():
    """With gaps, and with marks in their place. The label tells where the gaps are."""
    random = np.random.default_rng(0)
    gaps = random.random((4, 600)) < 0.3
    full = pd.DataFrame(
        {
            "size": random.normal(size=600).astype(np.float32).astype(object),
            "count": random.integers(0, 3, 600).astype(object),
            "colour": random.choice(["red", "blue"], 600).astype(object),
            "y": (gaps[0] ^ gaps[1]).astype(int).astype(object),
        }
    )
    marks = {"size": -999.9, "count": 255, "colour": "broken", "y": 255}
    marked = pd.DataFrame(
        {name: full[name].mask(gap, marks[name]) for name, gap in zip(full, gaps, strict=True)}
    )
    return full.mask(gaps.T, None), marked


@pytest.fixture(scope="module")
def spec(tables):
    return infer_spec(tables[1], missing=MARKS, **OPTIONS)


def test_a_table_gives_the_specification_of_its_file(tables, spec, write):
    assert spec == infer_spec(write(tables[1].to_csv(index=False)), missing=MARKS, **OPTIONS)
    plain = infer_spec(tables[0], **OPTIONS)
    assert (spec.features, spec.label) == (plain.features, plain.label)


def results(spec, table):
    X, y, forest = table.iloc[:, :-1], table["y"], Forest(spec)
    return (
        forest.test_then_train(X, y).tolist(),
        forest.fit(X, y).predict_proba(X).tolist(),
        forest.score(X, y),
    )


@pytest.mark.parametrize("size", [object, np.float64, np.float32, str])
def test_in_a_table(tables, spec, size):
    assert results(spec, tables[1].infer_objects().astype({"size": size})) == results(spec, tables[0])


@pytest.mark.parametrize("form", [dict, pd.Series, lambda row: [f" {cell}" for cell in row.values()]])
def test_in_single_rows(tables, spec, form):
    plain, marked = Forest(spec), Forest(spec)
    for row, marked_row in zip(*(table.to_dict("records") for table in tables), strict=True):
        label, marked_label = row.pop("y"), marked_row.pop("y")
        assert marked.predict_proba_one(form(marked_row)) == plain.predict_proba_one(row)
        plain.learn_one(row, label)
        marked.learn_one(form(marked_row), marked_label)
    assert marked.classes == [0, 1]


def test_a_mark_is_not_mistaken_for_its_neighbour_in_float32():
    X = np.array([[1e8], [1e8], [1e8], [99_999_999], [3.5]])
    assert infer_spec(X, [0, 1, 0, 1, 0], missing=99_999_999).features[0].center == 1e8
