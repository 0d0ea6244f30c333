"""The drawn tree is the forest's tree, in the user's own units."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arf_fpga import infer_spec
from arf_fpga.backends import open_backend
from arf_fpga.coding.encoding import Encoder
from arf_fpga.data.memory import MemoryTable
from arf_fpga.evaluation.prequential import Evaluation
from arf_fpga.evaluation.scheduling import Scheduler, join
from arf_fpga.report.decoding import feature_values, question
from arf_fpga.report.trees import Branch, feature_uses, voting_trees
from arf_hdl.geometry import Geometry
from arf_hdl.samples import Mode, Samples
from arf_hdl.spec import IntegerFeature, Label, NominalFeature, NumericFeature, Spec, ordered_float

LABEL = Label(name="y", classes=("no", "yes"))


def asked(feature, threshold, number=0):
    return question(Geometry(Spec(features=(feature,), label=LABEL)), number, int(threshold))


def walk(node, row):
    while isinstance(node, Branch):
        name, relation, value = node.question
        node = node.yes if (row[name] <= float(value) if relation == "≤" else row[name] == value) else node.no
    return node.label


def branches(node):
    return [node, *branches(node.yes), *branches(node.no)] if isinstance(node, Branch) else []


@pytest.mark.parametrize("options", [{}, {"background": False}, {"reuse": True}])
def test_the_drawn_tree_predicts_as_the_forest_does_after_a_drift(options):
    random, rows = np.random.default_rng(1), 9000
    table = pd.DataFrame(
        {
            "height": random.integers(-3000, 9000, rows),
            "adc": random.integers(-2048, 2048, rows),
            "site": random.choice(["north", "east", "south"], rows),
            "open": random.choice(["no", "yes"], rows),
        }
    )
    label = (table.height > 2500) * 1 + (table.adc < -300) + (table.site == "east") * (table.open == "yes")
    table["y"] = np.where(np.arange(rows) < 3000, 3 - label, label)
    spec = infer_spec(table, integer={"adc": "s12"}, trees=1, **options)
    coded = join(*Encoder(spec).read(MemoryTable([(name, table[name].to_numpy()) for name in table])))
    model = open_backend("model", spec)
    Evaluation(spec, model, scheduler=Scheduler(recency=False)).step(coded)
    assert model.drift_counts()[1]

    (tree,) = voting_trees(spec, model.read_state())
    root, modes = tree.root(), np.full(rows, Mode.PREDICT, np.uint8)
    expected = model.process(Samples(coded.codes, np.zeros(rows, np.uint8), modes)).classes
    assert [walk(root, row) for row in table.to_dict("records")] == expected.tolist()
    tested = [branch.question.subject for branch in branches(root)]
    assert set(tested) == {"height", "adc", "site", "open"}
    assert tree.leaves == root.leaves == len(tested) + 1
    assert {use.name: (use.tests, use.trees, use.roots) for use in feature_uses(Geometry(spec), [tree])} == {
        name: (tested.count(name), 1, name == tested[0]) for name in tested
    }


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.floats(-1e9, 1e9), st.floats(-1e6, 1e6), st.integers(-30, 30))
def test_a_threshold_as_written_has_the_thresholds_code(value, center, power):
    feature = NumericFeature(name="x", center=center, scale=2.0**power)
    (code,) = ordered_float.encode(np.array([value]), center, feature.scale)
    written = float(asked(feature, code).value)
    assert ordered_float.encode(np.array([written]), center, feature.scale) == code


@pytest.mark.parametrize(("value", "text"), [(21.5, "21.5"), (-0.125, "-0.125"), (3e-9, "3e-09"), (0, "0")])
def test_a_threshold_is_written_briefly(value, text):
    (code,) = ordered_float.encode(np.array([float(value)]), 0, 1)
    assert asked(NumericFeature(name="x"), code).value == text


def test_categories_and_their_usual_labels_have_the_users_names():
    town = NominalFeature(name="town", values=tuple("abcdefghijklmnopq"), spare=2, adopted=("new",))
    assert [asked(town, code) for code in (0, 2, 18)] == [
        ("town", "is missing or unknown", ""),
        ("town", "=", "b"),
        ("town", "=", "new"),
    ]
    assert asked(town, 2, number=1) == ("usual label of town", "=", "yes")


def test_codes_go_back_to_values():
    values = np.array([-7.25, 3, np.nan, 1234.5])
    decoded = feature_values(NumericFeature(name="x", center=3, scale=8), ordered_float.encode(values, 3, 8))
    np.testing.assert_allclose(decoded - 3, values - 3, rtol=2**-9)
    signed = IntegerFeature(name="x", bits=4, signed=True)
    assert feature_values(signed, np.array([0, 7, 8, 15], np.uint32)).tolist() == [0, 7, -8, -1]
