import pytest

from arf_fpga import infer_spec


def table(name, cell, rows=150):
    return f"{name},x,y\n" + "".join(f"{cell(row)},{row % 7},{'ab'[row % 3 > 0]}\n" for row in range(rows))


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("id", lambda row: row * 37 % 1000),
        ("orderID", lambda row: f"A{row}"),
        ("", lambda row: row),
        ("", lambda row: row * 37 % 150),  # shuffled
        ("", lambda row: row * 37 % 60),  # resampled
        ("Unnamed: 0.1", lambda row: row),
        ("RowNumber", lambda row: row + 1),
        ("when", lambda row: f"{row % 28 + 1:02}.01.24"),
        ("key", lambda row: f"k{row:x}"),
        ("when", lambda row: f"2024-01-{row % 28 + 1:02}"),
        ("when", lambda row: f"2024-01-02T10:{row % 60:02}:00Z" if row else ""),
        ("when", lambda row: f"{row % 28 + 1}/1/2024 9:30 PM"),
        ("when", lambda row: f"{row % 28 + 1} Jan 2024"),
        ("date", lambda row: 45_000 + row // 9),
    ],
)
def test_ids_and_dates_are_left_out_unless_kept(read, small_blocks, caplog, name, cell):
    spec, _, _ = read(table(name, cell))
    assert (spec.ignore, len(spec.features)) == ((name or "column0",), 1)
    assert "--keep" in caplog.text
    assert read(table(name, cell), keep=0)[0].ignore == ()


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("user_id", lambda row: row % 140),
        ("column0", lambda row: row * 37 % 150),
        ("", lambda row: row % 3),
        ("", lambda row: row / 7),
        ("humid", lambda row: row),
        ("store", lambda row: f"s{row % 140}"),
        ("date", lambda row: row / 150),
        ("version", lambda row: f"1.{row % 3}.10"),
    ],
)
def test_other_columns_stay(read, small_blocks, name, cell):
    assert read(table(name, cell))[0].ignore == ()


def test_an_id_may_exceed_the_limit_on_categories(write):
    assert infer_spec(write(table("key", lambda row: f"k{row}", 70_000))).ignore == ("key",)


def test_the_only_feature_stays(read):
    assert read("id,y\n" + "".join(f"{row},{row % 2}\n" for row in range(60)))[0].ignore == ()


def test_a_recoded_copy_of_the_label_is_named(read, small_blocks, caplog):
    read(table("near", lambda row: int(row % 3 > 0 or row == 147)))
    read("x,y\n" + "0,usual\n" * 200 + "1,rare\n" * 2)
    assert not caplog.text
    read(table("code", lambda row: int(row % 3 > 0)))
    assert "'code' gives the label away" in caplog.text
