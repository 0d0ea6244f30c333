"""The files of a generated core."""

from pathlib import Path

from arf_hdl.export.datasheet import datasheet
from arf_hdl.export.verilog import axi_verilog, core_verilog
from arf_hdl.spec import Spec


def write_core(spec: Spec, directory: Path, name: str = "arf") -> list[Path]:
    """Writes the Verilog, the specification and the datasheet. Returns their paths."""
    files = {
        directory / f"{name}_core.v": core_verilog(spec, name),
        directory / f"{name}_axi.v": axi_verilog(spec, name),
        directory / f"{name}.toml": spec.to_toml(),
        directory / f"{name}_ports.md": datasheet(spec, name),
    }
    directory.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        path.write_text(text, encoding="utf-8", newline="\n")
    return list(files)
