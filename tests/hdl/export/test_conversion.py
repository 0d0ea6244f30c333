import gc

from amaranth import Module
from amaranth.lib import wiring

from arf_hdl.export.conversion import to_verilog
from arf_hdl.gateware.parts.memory import ram, rom


class Memories(wiring.Component):
    address: wiring.In(2)
    stored: wiring.Out(8)
    constant: wiring.Out(8)

    def elaborate(self, platform):
        m = Module()
        read, write = ram(m, "rows", 8, 4)
        table = rom(m, "squares", [0, 1, 4, 9]).read_port()
        m.d.comb += [port.addr.eq(self.address) for port in (read, write, table)]
        m.d.comb += [write.en.eq(1), write.data.eq(table.data)]
        m.d.comb += [self.stored.eq(read.data), self.constant.eq(table.data)]
        return m


def test_a_table_keeps_its_contents_and_a_ram_has_none():
    verilog = to_verilog(Memories(), "memories")
    assert "squares[3] = 4'h9" in verilog
    assert "rows [3:0]" in verilog and "rows[3] =" not in verilog
    assert gc.isenabled()
