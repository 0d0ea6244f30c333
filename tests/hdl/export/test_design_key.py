from arf_hdl.export.verilog import design_key
from arf_hdl.spec import BinaryFeature, Label, NominalFeature, NumericFeature, Spec


def key_of(feature):
    return design_key(Spec(features=(feature,), label=Label(name="y", classes=("no", "yes"))))


def test_names_and_scales_share_a_design():
    assert key_of(NumericFeature(name="a")) == key_of(NumericFeature(name="b", center=5, scale=2))


def test_codes_of_one_width_with_different_tests_do_not():
    binary, nominal = BinaryFeature(name="x", spare=1), NominalFeature(name="x", values=("a", "b"))
    assert binary.bits == nominal.bits
    assert key_of(binary) != key_of(nominal)
