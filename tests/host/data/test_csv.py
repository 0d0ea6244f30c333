"""Where a CSV file's table is, and what its cells hold."""

import pytest

from arf_fpga import ArfError, Spec, infer_spec
from arf_fpga.coding.encoding import Encoder
from arf_fpga.data.opening import open_source
from arf_hdl.spec import Reading
from host.data.clean_table import BODY, CLEAN

pytestmark = pytest.mark.usefixtures("each_parser")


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
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"'),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "spaces as separators": CLEAN.replace("\n,", "\nNA,").replace(",", "  "),
    "spaces that align": CLEAN.replace("\n,", "\nNA,").replace(",", " ").replace("\n8", " \n 8"),
    "details above": "Exported,today\nRows,4\n\n" + CLEAN,
    "padded details above": "Exported,today,\n# Rows,4,\n" + CLEAN,
    "groups above": "Inputs,,Output\n" + CLEAN,
    "no units": CLEAN.replace("ok\n", "ok\n-,,-\n"),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "a hint for Excel": "sep=;\n" + CLEAN.replace(",", ";"),
    "totals below": CLEAN + "7.5,Total,\n,,\n",
    "a remark below": CLEAN + "Source: our own,,\n",
    "a count from psql": CLEAN + "(4 rows)\n",
    "a count from sqlcmd": CLEAN + "\n(4 rows affected)\n",
    "two files end to end": CLEAN.replace("no\n,", "no\n\ufeffsize,colour,ok\n,"),
    "a blank line after each row": CLEAN.replace("\n", "\r\r\n"),
    "R's write.table": 'size colour ok\n"1" 1.5 red yes\n"2" -2 blue no\n"3" NA green yes\n"4" 8 red no\n',
    "NumPy's savetxt": "# " + CLEAN.replace("\n,", "\nnan,").replace(",", " "),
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
    **{
        f"missing as {mark}": CLEAN.replace("\n,", f"\n{mark},")
        for mark in ["?", "NA", "nan", "null", "-", "."]
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_other_forms_read_the_same(read, form):
    assert read(FORMS[form]) == read(CLEAN)


def test_a_row_of_units_is_skipped_but_not_a_row_with_a_stray_word(read):
    assert read("size,colour,ok\ncm,,\n" + BODY * 3) == read(CLEAN + BODY * 2)
    with pytest.raises(ArfError, match="line 2: column 'size'"):
        read("size,colour,ok\nbig,red,no\n" + BODY * 3)


def test_an_accent_may_be_a_character_of_its_own(read):
    text = CLEAN.replace("red", "réd")
    assert read(text.replace("8,ré", "8,re\u0301")) == read(text)


def test_marks_are_missing_among_numbers_and_values_among_words(read):
    spec, codes, labels = read("x,area,y\n1.5,EU,a\nNA,NA,None\n-,,-\n4,null,\n")
    assert (spec.features[1].values, spec.label.classes) == (("EU", "NA", "null"), ("-", "None", "a"))
    assert (codes[1:3], labels) == ([[0x8001, 2], [0x8001, 0]], [2, 1, 0, -1])


def test_what_is_given_settles_a_doubt(read):
    assert read("x;y\n1,500;a\n2,250;b\n", decimal=",") == read("x,y\n1.5,a\n2.25,b\n")
    assert read("x;y\n1,500;a\n2,250;b\n7;a\n", decimal=".") == read("x,y\n1500,a\n2250,b\n7,a\n")
    assert read("1:2:3\n" + CLEAN.replace(",", ":"), separator=":", title_rows=1) == read(CLEAN)
    for mark in ("-9999", "unknown"):
        assert read(CLEAN.replace("\n,", f"\n{mark},"), missing=(mark,)) == read(CLEAN)


def test_the_specification_keeps_how_a_file_was_read_and_misreads_no_other(read):
    clean = "длина,y\n1.5,да\n2.25,no\n"
    local = "Report\n" + clean.replace(",", ";").replace(".", ",")
    spec, *rows = read(local.encode("cp1251"), encoding="cp1251", with_reading=True)
    assert spec.reading == Reading(separator=";", decimal=",", encoding="cp1251", title_rows=1)
    assert Spec.from_toml(spec.to_toml()) == spec
    doubtful = "длина;y\n1,500;да\n2,250;no\n"
    for later in (clean, clean.replace(",", ";"), clean.replace("длина", "ДЛИНА"), doubtful.encode("cp1251")):
        assert list(read(later, spec=spec)[1:]) == rows
    for later in (doubtful.replace(",", "."), doubtful.replace(";", "\t")):
        with pytest.raises(ArfError, match="--decimal"):
            read(later, spec=spec)


def test_a_kept_title_costs_a_file_without_one_no_row(read):
    spec, *rows = read("Sizes\n" + BODY, with_reading=True)
    assert spec.reading == Reading(header=False, title_rows=1)
    assert list(read(BODY, spec=spec)[1:]) == rows


def test_a_quoted_cell_may_cross_from_one_piece_into_the_next(read, small_blocks):
    _, codes, labels = read("x,y\n" + '"a\n\n\n\n\n\n\nb",p\nc,q\n' * 300)
    assert (codes, labels) == ([[0], [1]] * 300, [0, 1] * 300)


def test_the_rows_before_a_damaged_one_are_read(write):
    spec, rows = infer_spec(write(CLEAN)), []
    for damage in (b"3,red\n", b'3,"red\n', b"3,r\0d,no\n", b"big,red,no\n"):
        with open_source(str(write(CLEAN.encode() + damage + BODY.encode())), saved=spec) as source:
            with pytest.raises(ArfError, match="line 6"):
                rows.extend(len(block.labels) for block in Encoder(spec).read(source))
    assert rows == [4] * 4


def test_a_repeated_header_is_no_class(read, caplog):
    text = "colour,ok\nred,yes\nblue,no\n"
    assert read(text * 3)[2] == [1, 0] * 3
    assert caplog.text.count("line 4: skipped the header") == 2  # once for each opening


def test_a_row_may_equal_a_header_whose_names_are_also_values(read):
    assert read("A,B\nA,A\nB,B\nA,B\n", header=True)[2] == [0, 1, 1]


def test_rows_that_resemble_a_title_or_a_total_stay(read):
    with pytest.raises(ArfError, match="--header or --no-header"):
        read(",,yes\n" + BODY)
    assert len(read(",,yes\n" + BODY, header=False)[2]) == 5
    assert read("x,loss\n1,partial\n2,slight\n3,total\n")[2] == [0, 1, 2]
    assert read("x,grade,y\n1,good,0\n2,poor,1\n3,average,1\n")[2] == [0, 1, 1]


def test_a_last_row_of_means_is_skipped_only_below_numbers(read):
    numbers = "hour,x,y\n1,4,p\n2,6,q\n"
    assert read(numbers + "Average,5,\n") == read(numbers)
    assert read("grade,x,y\ngood,1,p\npoor,2,q\naverage,3,\n")[2] == [0, 1, -1]
    assert read("x,grade,y\n1,good,p\n2,poor,q\n3,average,\n")[2] == [0, 1, -1]


def test_a_last_row_is_no_total_if_an_earlier_piece_has_its_word(read, monkeypatch):
    monkeypatch.setattr("arf_fpga.data.source.Source.block_rows", 1)
    assert read("op,x,y\n" + "sum,10000,1\nmean,20000,0\n" * 3 + "sum,30000,1\n")[2] == [1, 0] * 3 + [1]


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
    assert read("Na,inf,kind\n1,2,a\n3,4,b\n")[0].columns == ["Na", "inf", "kind"]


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
        (CLEAN + BODY * 60 + CLEAN.replace("colour", "color"), "line 246: column 'size'"),
        ((CLEAN + "oops,red,no\n").replace("\n", "\n\n"), "line 11: column 'size'"),
        ((CLEAN + "3,grün,no\n" * 9000 + "3,grü").encode()[:-1], "line 9006: .*cut short"),
        ((CLEAN + "3,grün,no\n" * 9000).encode() + b"3,gr\xfcn,no\n", "line 9006: .*not utf-8.*--encoding"),
        ((CLEAN + "3,red").encode("utf-16")[:-1], "line 6: .*cut short"),
        (CLEAN.encode("utf-16-le"), "line 1: a NUL .*--encoding"),
        (CLEAN + "3,re", "line 6: .*cut short"),
        ("x;y\n7;a\n1,500;a\n2,500;b\n", "line 3: '1,500' could have decimals or thousands; give --decimal"),
        ("x;y\n" + "1.500;a\n" * 300 + "2,5;b\n", "line 302: .*--decimal"),
        ("x;y\n1.5;a\n2,5;b\n3;a\n", "line 3: column 'x' .*'2,5'"),
        ("x,y\n" + "".join(f"{n}.5 kg,{n % 2}\n" for n in range(60)), "line 2: column 'x' .*'0.5 kg'"),
        ("x,x,y\n1,2,a\n", "'x' appears 2 times"),
        ("1:2:a\n3:4:b\n", "give --separator"),
        ("+1 1:0.5 3:1\n-1 2:7e-3 3:1\n", "looks like LIBSVM"),
        ("# made by hand\n2 qid:1 1:5\n0\n1 4:1 9:2 # late\n", "looks like LIBSVM"),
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


def test_two_separators_that_both_fit_are_asked_about(read):
    with pytest.raises(ArfError, match="parted by ';' or by ','; pass --separator"):
        read("1.5,a;b,yes\n2.5,c;d,no\n4,a;b,no\n")
