import re

import pytest
from amaranth import IOPort, Module, Signal
from amaranth.lib import io

from arf_boards.shell.pll import Ecp5Pll, Ice40Pll, Series7Pll
from arf_boards.synthesis.yowasp import run_tool
from arf_hdl.errors import ArfError


def primitive(pll):
    m = Module()
    pll.add_to(m, io.SingleEndedPort(IOPort(1, name="pad")), Signal(), Signal())
    m._MustUse__used = True
    return m.submodules.pll


@pytest.mark.parametrize(("oscillator", "clock"), [(12, 24), (12, 18), (12, 30), (48, 36), (100, 25)])
def test_an_ice40_pll_is_set_as_icepll_sets_it(oscillator, clock, tmp_path):
    log = run_tool("icepll", ["-i", str(oscillator), "-o", str(clock)], tmp_path)
    theirs = {name: int(value) for name, value in re.findall(r"^(DIV.|FILTER_RANGE): +(\d+)", log, re.M)}
    pll = Ice40Pll.up_to(clock, oscillator * 1e6)
    assert pll.clock_mhz == clock and len(theirs) == 4
    assert primitive(pll).parameters == theirs | {"FEEDBACK_PATH": "SIMPLE"}


def test_an_ecp5_pll_has_the_filter_and_the_tied_ports_of_ecppll(tmp_path):
    run_tool("ecppll", ["-i", "25", "-o", "81.25", "--highres", "-f", "pll.v"], tmp_path)
    verilog = (tmp_path / "pll.v").read_text()
    ours = primitive(Ecp5Pll.up_to(81.25, 25e6))
    assert ours.attrs == dict(re.findall(r'\(\* ((?!FREQUENCY)\w+)="(\d+)"', verilog))
    tied = {port: int(level) for port, level in re.findall(r"\.(\w+)\(1'b(.)\)", verilog)}
    assert len(tied) == 9 and {port: ours.ports[port][0].value for port in tied} == tied


@pytest.mark.parametrize(
    ("kind", "oscillator", "asked", "made"),
    [
        (Ecp5Pll, 25, 81.25, 81.25),
        (Ecp5Pll, 25, 85.71, 600 / 7),
        (Ecp5Pll, 25, 99.9, 787.5 / 8),
        (Ecp5Pll, 100, 90, 90),
        (Ice40Pll, 12, 25, 24.75),
        (Series7Pll, 100, 100, 100),
    ],
)
def test_the_clock_is_the_fastest_that_is_not_too_fast(kind, oscillator, asked, made):
    pll = kind.up_to(asked, oscillator * 1e6)
    assert pll.clock_mhz == pytest.approx(made)
    assert kind.VCO_MHZ[0] <= oscillator / pll.reference * pll.multiplier <= kind.VCO_MHZ[1]
    assert oscillator / pll.reference >= 10


@pytest.mark.parametrize("clock", [0, -5, 9, 401, float("nan"), float("inf")])
def test_a_clock_out_of_range_is_refused(clock):
    with pytest.raises(ArfError, match=r"choose a clock from 10\.00 to 400\.00"):
        Ecp5Pll.up_to(clock, 25e6)


def test_an_oscillator_that_is_too_slow_is_refused():
    with pytest.raises(ArfError, match="cannot lock to 12 MHz"):
        Series7Pll.up_to(100, 12e6)
