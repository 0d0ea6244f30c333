"""The options of `simulate`. Its bench is tested in tests/sim/."""

import pytest

from arf_fpga import ArfError
from command_line import invoke


@pytest.mark.parametrize(
    ("arguments", "file"),
    [
        ("--waves data.csv", "waves.fst"),
        ("data.csv --waves", "waves.fst"),
        ("--waves w.fst data.csv", "w.fst"),
    ],
)
def test_waves_never_take_the_data(monkeypatch, arguments, file):
    def bench(spec, samples, simulator, waves):
        raise ArfError(f"{len(samples.codes)} rows to {waves}")

    monkeypatch.setattr("arf_sim.bench.simulate", bench)
    assert f"800 rows to {file}" in invoke(f"simulate {arguments}").stderr
