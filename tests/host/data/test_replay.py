"""A file that is parsed once, though it is read twice."""

import pytest

from arf_fpga.data.opening import open_source

pytestmark = pytest.mark.usefixtures("each_parser")


def test_a_replayed_file_is_parsed_again_only_for_spellings(write, small_blocks):
    path = write("x,y\n" + "".join(f"{row}.50,{'ab'[row % 2]}\n" for row in range(250)))
    with open_source(str(path), replay=True) as source:
        first = [(block.columns["x"].tolist(), block.places) for block in source.blocks()]
        assert next(source.blocks({"x"})).columns["x"].values[0] == "0.50"
        path.unlink()
        assert [(block.columns["x"].tolist(), block.places) for block in source.blocks({"y"})] == first
        assert (len(first), source.count_rows()) == (3, 250)
