import duckdb
import pytest

from arf_fpga import ArfError, infer_spec

CSV = 'n,"a""; b",price,flag,day,y\n' + "".join(
    f"{row % 7 or ''},{'pqr'[row % 3]},{row / 4},{row % 5 > 2},2024-01-{row % 28 + 1:02},{row % 4}\n".lower()
    for row in range(250)
)


@pytest.fixture
def parquet(write, tmp_path):
    table = duckdb.read_csv(str(write(CSV)), dtype={"price": "DECIMAL(8, 2)"})
    table.select("*, 0 AS __index_level_0__").to_parquet(str(tmp_path / "made"))
    return (tmp_path / "made").read_bytes()


def test_parquet_reads_as_csv_does(read, parquet, small_blocks):
    assert read(parquet, "data [1]*.parquet") == read(CSV)
    assert read(parquet, limit=130) == read(CSV, limit=130)


def test_a_named_index_of_pandas_is_not_the_label(tmp_path):
    duckdb.sql(
        f"""COPY (SELECT range AS x, range % 2 AS y, range % 3 AS site FROM range(9)) TO '{tmp_path}/made'
        (FORMAT parquet, KV_METADATA {{pandas: '{{"index_columns": ["site"]}}'}})"""
    )
    assert infer_spec(tmp_path / "made").columns == ["site", "x", "y"]


def test_a_column_may_have_the_name_that_duckdb_gives_its_row_numbers(read, write, tmp_path, small_blocks):
    text = CSV.replace("price", "file_row_number")
    duckdb.read_csv(str(write(text))).to_parquet(str(tmp_path / "made"))
    assert read((tmp_path / "made").read_bytes()) == read(text)


def test_a_file_that_is_cut_short_is_named(read, parquet):
    with pytest.raises(ArfError, match=r"data.parquet: .*cut short"):
        read(parquet[:-50], "data.parquet")


def test_a_column_named_like_the_magic_bytes_is_text(read):
    assert read("PAR1,y\n1,a\n2,b\n")[0].columns == ["PAR1", "y"]
