"""The files of a generated core."""

from arf_hdl.export.datasheet import datasheet
from arf_hdl.export.verilog import axi_verilog, core_verilog
from arf_hdl.spec import Spec


def core_files(spec: Spec, name: str = "arf") -> dict[str, str]:
    """The Verilog, the specification and the datasheet, by the names of their files."""
    return {
        f"{name}_core.v": core_verilog(spec, name),
        f"{name}_axi.v": axi_verilog(spec, name),
        f"{name}.toml": spec.to_toml(),
        f"{name}_ports.md": datasheet(spec, name),
    }
