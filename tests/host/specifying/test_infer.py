import pytest

from arf_fpga import ArfError
from arf_hdl.spec import BinaryFeature, NominalFeature, NumericFeature
from host.specifying.one_feature import table

pytestmark = pytest.mark.usefixtures("each_parser")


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


def test_none_among_numeric_labels_is_asked_about(read):
    text = table(range(3), ["None", "1", "2"])
    with pytest.raises(ArfError, match=r"'None' could be a class .*--nominal"):
        read(text)
    spec, _, labels = read(text, nominal="y")
    assert (spec.label.classes, labels) == (("1", "2", "None"), [2, 0, 1])
    with pytest.raises(ArfError, match="line 2, column 'y': 'None' is not among"):
        read(text, classes=[1, 2])


@pytest.mark.parametrize("last", ["ye", "All"])
def test_a_class_of_the_last_row_alone_is_named(read, small_blocks, caplog, last):
    text = table(range(150), ["yes", "no"])
    read(text)
    assert not caplog.text
    read(f"{text}9,{last}")
    assert f"line 152: only this last row has the class '{last}'" in caplog.text
