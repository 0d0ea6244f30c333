"""The quick way for one row gives the encoder's codes and refusals."""

from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from arf_fpga import ArfError, Spec
from arf_fpga.coding.encoding import Encoder
from arf_fpga.forest.single_row import RowCoder
from arf_hdl.spec import BinaryFeature, IntegerFeature, Label, NominalFeature, NumericFeature

SPEC = Spec(
    features=(
        NominalFeature(name="column0", values=("-3", "15", "red"), spare=2),
        NumericFeature(name="column1", center=2.5, scale=1e-3),
        IntegerFeature(name="column2", bits=5, signed=True),
        BinaryFeature(name="column3"),
        NumericFeature(name="column4"),
    ),
    label=Label(name="y", classes=("a", "b")),
)
ODD = [
    None,
    np.nan,
    pd.NA,
    pd.NaT,
    np.ma.masked,
    "",
    " 1 ",
    "NA",
    "red",
    "1_0",
    True,
    10**400,
    [1],
    Decimal(1),
]
ODD += [np.float32(0.1), np.timedelta64(3, "ns"), np.datetime64(7, "ns"), datetime(2020, 1, 1), np.ones(1)]


def cells(usual):
    return st.one_of(usual, st.sampled_from([0, 1, 1.0]), st.sampled_from(ODD))


ROWS = st.tuples(
    cells(st.sampled_from([-3, 15.0, "red", "blue", 50, 7])),
    cells(st.floats()),
    cells(st.integers(-17, 16)),
    cells(st.booleans()),
    cells(st.floats() | st.integers()),
)
FORMS = [
    tuple,
    lambda row: dict(enumerate(row)),
    lambda row: {f"column{i}": cell for i, cell in reversed([*enumerate(row)]) if cell is not None},
]


def outcome(call, row):
    try:
        return call(row).tolist()
    except ArfError as error:
        return str(error)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(ROWS, st.sampled_from(FORMS)), min_size=1, max_size=6))
def test_any_row_is_coded_as_the_encoder_codes_it(rows):
    plain, encoder = Encoder(SPEC), Encoder(SPEC)
    coder = RowCoder(SPEC, encoder, lambda width: encoder.names, lambda: SPEC)
    for row, form in [*rows, *rows[::-1]]:
        assert outcome(lambda x: coder.code(x) or coder.codes, form(row)) == outcome(plain.encode_row, row)


def test_a_dict_that_is_changed_in_place_is_read_again():
    encoder, row = Encoder(SPEC), {"column4": 1.0}
    coder = RowCoder(SPEC, encoder, lambda width: encoder.names, lambda: SPEC)
    coder.code(row)
    row["column4"] = 2.0
    coder.code(row)
    assert (coder.codes == encoder.encode_row([None, None, None, None, 2.0])).all()
