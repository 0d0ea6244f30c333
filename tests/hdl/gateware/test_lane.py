# amaranth: UnusedElaboratable=no
import pytest
from amaranth import Value

from arf_hdl.gateware.lane import Lane
from hdl.gateware.harness import least


@pytest.mark.parametrize("settings", [{}, {"trees": 2, "lanes": 2}, {"statistics_banks": 1}])
def test_every_port_has_a_width_that_verilog_can_declare(settings):
    lane = Lane(least(**settings))
    assert [path for path, _, port in lane.signature.flatten(lane) if not len(Value.cast(port))] == []
