"""A design and the C++ loop that drives it, as one shared library."""

import ctypes
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from arf_sim.tools import VERILATOR, find_simulator
from arf_sim.verilated.build import VerilatorBuild

MANY_INSTANCES = 4  # from here on, compiling a module on its own is quicker
_SHARED_HEADER = Path(__file__).with_name("loop.h")


def load_library(
    loop: str,
    key: Sequence[str],
    verilog: Callable[[], str],
    top: str,
    repeated: str | None,
    write_headers: Callable[[Path], None] | None = None,
) -> ctypes.CDLL:
    """`loop` names a file of this folder, which defines `design_open` and `design_close` among others.

    `verilog` is called only if `key` is not in the cache. `repeated` names a module with many instances, to
    be compiled only once. `write_headers` may add to the folder that Verilator has filled.
    """
    build = VerilatorBuild(
        verilator=find_simulator(VERILATOR),
        top=top,
        harness=Path(__file__).with_name(loop),
        product="design.so",
        verilator_flags=["--hierarchical"] if repeated else [],
        link_flags=["-shared"],
    )
    blocks = {"blocks.vlt": f'`verilator_config\nhier_block -module "{repeated}"\n'} if repeated else {}

    def fill(directory: Path) -> None:
        build.verilate(directory, blocks | {"design.v": verilog()})
        shutil.copy(_SHARED_HEADER, directory)
        if write_headers:
            write_headers(directory)
        build.compile(directory)

    library = ctypes.CDLL(str(build.cached([*key, _SHARED_HEADER.read_text()], fill)))
    library.design_open.restype = ctypes.c_void_p
    library.design_close.argtypes = [ctypes.c_void_p]
    library.design_close.restype = None
    return library
