"""Faults that users met in similar tools, where no other test shows them."""

import re

import numpy as np
from click.testing import CliRunner

from arf_fpga import Forest, infer_spec
from arf_fpga.cli import main
from arf_hdl.constants import CLOCK_BITS
from checkout import CHECKOUT


def test_no_counter_wraps_into_a_wrong_prediction():
    x = np.random.default_rng(0).integers(0, 4, (3 * 2**CLOCK_BITS, 1))
    y = x[:, 0] > 1
    predictions = Forest(infer_spec(x, y, trees=3)).test_then_train(x, y)
    assert (predictions == y)[1000:].all()


def test_the_readmes_forests_fit_the_first_board_that_it_names(write, tmp_path):
    readme = (CHECKOUT / "README.md").read_text(encoding="utf-8")
    board = re.search(r"--board (\S+)", readme)[1]
    values = np.random.default_rng(0).random((200, 10))
    data = write("".join(",".join(map(str, [*row, n % 3])) + "\n" for n, row in enumerate(values)))
    spec = tmp_path / "forest.toml"
    assert CliRunner().invoke(main, f"init {data} -o {spec}").exit_code == 0
    for forest in (data, f"--spec {spec}", "agrawal-abrupt-2"):
        assert '"fits": true' in CliRunner().invoke(main, f"estimate {forest} --board {board} --json").stdout
