from arf_boards.synthesis.nextpnr import routed_mhz
from arf_boards.synthesis.yosys import synthesize
from boards.stand_ins import STAND_IN


def test_a_design_without_a_shell_gets_a_clock():
    assert 50 < routed_mhz(synthesize(STAND_IN, "arf_serial", "ecp5").netlist, seed=1) < 300
