import gzip

import pytest

from arf_fpga import ArfError
from arf_fpga.data.opening import open_source

BODY = "1.5,red,yes\n-2,blue,no\n,green,yes\n8,red,no\n"
CLEAN = "size,colour,ok\n" + BODY


def test_a_clean_file(read):
    spec, codes, labels = read(CLEAN)
    size, colour = spec.features
    assert (size.center, size.scale, colour.values) == (1.5, 16, ("blue", "green", "red"))
    assert [row[1] for row in codes] == [3, 1, 2, 3]
    assert codes[1][0] < codes[0][0] == 0x8000 < codes[2][0] == 0x8001 < codes[3][0]
    assert (spec.label.classes, labels) == (("no", "yes"), [1, 0, 1, 0])


FORMS = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("no\n", "no\r\n"),
    "no last line end": CLEAN.rstrip(),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "spaces before quotes": CLEAN.replace(",red,", ',  "red",').replace(",no", ',   "no"'),
    "tabs before quotes": CLEAN.replace("-2,blue", '-2,\t"blue"'),
    "empty quoted rows": CLEAN + '"","",""\n',
    "empty rows": CLEAN.replace("no\n", "no\n\n,,\n  \n"),
    "title": "Sizes\n\n" + CLEAN,
    "padded title": "Sizes,,\n" + CLEAN,
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "row names": "size,colour,ok\n" + "".join(f"r{i},{row}\n" for i, row in enumerate(BODY.split())),
    **{f"missing as {mark}": CLEAN.replace("\n,", f"\n{mark},") for mark in ["?", "NA", "nan", "null", "-"]},
}


@pytest.mark.parametrize("form", FORMS)
def test_other_forms_read_the_same(read, form):
    assert read(FORMS[form]) == read(CLEAN)


def test_gzip(read):
    packed = gzip.compress(CLEAN.encode())
    assert read(packed, "data.csv.gz") == read(CLEAN)
    with pytest.raises(ArfError, match="cut short"):
        read(packed[:-12], "data.csv.gz")


def test_no_row_is_lost_without_a_header(read):
    spec, *rows = read(BODY)
    assert spec.columns == ["column0", "column1", "column2"]
    assert rows == list(read(CLEAN)[1:])


@pytest.mark.parametrize("header", ["400,410,kind", "0,1,2"])
def test_a_doubtful_header_is_asked_about_and_the_spec_remembers(read, header):
    text = header + "\n1,2,5\n3,4,6\n5,6,5\n"
    with pytest.raises(ArfError, match=r"line 1: .*--header or --no-header"):
        read(text)
    for has_header, rows in [(True, 3), (False, 4)]:
        spec, _, labels = read(text, header=has_header)
        assert len(labels) == rows
        assert read(text, spec=spec)[2] == labels


def test_a_name_that_looks_like_a_missing_mark(read):
    assert read("Na,Mg,kind\n1,2,a\n3,4,b\n")[0].columns == ["Na", "Mg", "kind"]


def test_awkward_text_stays_text(read):
    spec, codes, _ = read(""""a""; b",y\n#1,p\n"two\n\nlines",q\n5" pipe,p\n'x,q\n1_2,p\n""")
    assert spec.features[0].name == 'a"; b'
    assert spec.features[0].values == ("#1", "'x", "1_2", '5" pipe', "two\n\nlines")
    assert codes == [[1], [5], [4], [2], [3]]


def test_digits_with_underscores_are_categories(read):
    assert read("x,y\n1_2,p\n1_3,q\n2_1,p\n")[0].features[0].values == ("1_2", "1_3", "2_1")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "3,red", "line 6: expected 3 cells, found 2"),
        (CLEAN + "3,red,no,9\n", "line 6: expected 3 cells, found 4"),
        (CLEAN + '\n3,"a\nb",no\n3,red\n', "line 9: expected 3 cells"),
        (CLEAN + "3,red,no\n" * 300 + "3\n", "line 306: expected 3 cells"),
        (CLEAN + '3,"red,no\n4,red,no\n', "line 6: a quoted cell"),
        (CLEAN + "3,red,no\n" * 300 + "oops,red,no\n", "line 306: column 'size' .*'oops'"),
        (CLEAN + "3," + "x" * 200_000 + ",no\n", "line 6: not valid CSV"),
        (CLEAN + '3,"red"dish,no\n', "line 6: not valid CSV"),
        (CLEAN + CLEAN, "line 6: column 'size'"),
        ("x;y\n1,5;a\n2,5;b\n", "line 2: column 'x' .*'1,5'"),
        ((CLEAN + "3,grün,no\n").encode("latin-1"), "line 6: not UTF-8"),
        (CLEAN.encode("utf-16"), "line 1: not UTF-8"),
        ("x,x,y\n1,2,a\n", "'x' appears 2 times"),
        ("1 2 a\n3 4 b\n", "separated by commas"),
        ("x,y\n", "has no rows"),
        ("\n", "is empty"),
        ('"",""\n"",""\n', "is empty"),
        ("1,0,\n2,1,\n3,0,\n", "the label 'column2' has no values"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "bytes",
)
def test_errors_name_the_line(read, small_blocks, content, message):
    with pytest.raises(ArfError, match=message):
        read(content)


def test_a_replayed_file_is_parsed_again_only_for_spellings(write, small_blocks):
    path = write("x,y\n" + "".join(f"{row}.50,{'ab'[row % 2]}\n" for row in range(250)))
    with open_source(str(path), replay=True) as source:
        first = [(block.columns["x"].tolist(), block.places) for block in source.blocks()]
        assert next(source.blocks({"x"})).columns["x"].values[0] == "0.50"
        path.unlink()
        assert [(block.columns["x"].tolist(), block.places) for block in source.blocks({"y"})] == first
        assert (len(first), source.count_rows()) == (3, 250)


def test_numbered_columns_after_an_index_are_asked_about(read):
    text = ",0,1\n0,0.5,1\n1,0.7,0\n2,0.1,1\n"
    with pytest.raises(ArfError, match="--header or --no-header"):
        read(text)
    spec, _, labels = read(text, header=True)
    assert read(text, spec=spec)[2] == labels == [1, 0, 1]


def test_spaces_inside_quotes_stay(read):
    assert read('x,y\n  "a,  ""b""",p\n  "c\nd",q\n')[0].features[0].values == ('a,  "b"', "c\nd")


@pytest.mark.parametrize("header", ["", "x,z,\n"])
def test_an_unnamed_column_may_start_blank(read, header):
    assert read(header + "7,3,\n" * 250 + "1,2,a\n3,4,b\n")[2] == [-1] * 250 + [0, 1]


def test_an_empty_last_column_can_be_ignored(read):
    assert read(BODY.replace("\n", ",\n"), ignore=-1)[1:] == read(BODY)[1:]
