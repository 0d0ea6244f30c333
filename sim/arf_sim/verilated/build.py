"""From Verilog to a program or a library with Verilator, in as little compile time as it can take."""

import logging
import os
import shlex
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from arf_hdl.cache import cached_directory
from arf_hdl.errors import ArfError
from arf_sim.tools import Simulator

logger = logging.getLogger(__name__)

MAKEFILE = Path(__file__).with_name("build.mk")
VERILATOR_FLAGS = (
    *("--cc", "--prefix", "Vtop", "--Mdir", "."),
    *("--x-initial", "unique", "--x-assign", "fast", "--no-timing"),
    # The compiler's time grows faster than the length of a function.
    *("--output-split", "5000", "--output-split-cfuncs", "500"),
    # Instances of a module that is not inlined share code, which halves the compile time of 8 lanes.
    *("--inline-mult", "1"),
    # Yosys leaves the widening of operands implicit. Any other warning is only logged.
    *("-Wno-WIDTH", "-Wno-fatal"),
)
# Hidden symbols keep the classes of two designs in one process apart, and make calls direct.
# The VPI functions stay visible, for cocotb to call.
COMPILER_FLAGS = (
    "-fPIC",
    "-fvisibility=hidden",
    '-DPLI_DLLISPEC=__attribute__((visibility("default")))',
    "-w",
)
OPTIMISATION = "-Os"  # On these designs, faster than -O1 and as quick to compile.
# Each unit spends about a second on Verilator's headers, so a small design gets only one.
UNIT_BYTES = 500_000
JOBS = min(os.cpu_count() or 1, 8)
# Verilator seeds an initial value with the variable's name, so all words of a memory would start equal.
# These macros vary the last argument, which is the salt.
UNIT_PREAMBLE = '#include "verilated.h"\n' + "".join(
    f"#define VL_SCOPED_RAND_RESET_{size}(...) VL_SCOPED_RAND_RESET_{size}(__VA_ARGS__ ^ VL_RANDOM_Q())\n"
    for size in "IQW"
)


@dataclass(frozen=True, kw_only=True)
class VerilatorBuild:
    """How to make `product` from a design and `harness`, the C++ that drives its class `Vtop`."""

    verilator: Simulator
    top: str
    harness: Path
    product: str
    verilator_flags: Sequence[str] = ()
    link_flags: Sequence[str] = ()

    def cached(self, key: Sequence[str], fill: Callable[[Path], None]) -> Path:
        """The product's path. On a miss, `fill` calls `verilate` and `compile` on the new directory."""
        recipe = [path.read_text() for path in (Path(__file__), MAKEFILE, self.harness)]
        flags = [self.verilator.identity, self.top, *self.verilator_flags, *self.link_flags]

        def announce_and_fill(directory: Path) -> None:
            logger.info("compiling this design with Verilator; later runs will reuse it")
            fill(directory)

        return cached_directory("verilator", [*key, *flags, *recipe], announce_and_fill) / self.product

    def verilate(self, directory: Path, sources: dict[str, str]) -> None:
        """Translate `sources`, which maps file names to their text, to C++."""
        if " " in str(directory):
            raise ArfError(f"make cannot build in {directory}; set ARF_FPGA_CACHE to a path without spaces")
        for name, text in sources.items():
            (directory / name).write_text(text)
        flags = [*VERILATOR_FLAGS, *self.verilator_flags, "--top-module", self.top]
        self.verilator.run(["verilator", *flags, *sources], directory / "build.log")

    def compile(self, directory: Path) -> None:
        shutil.copy(MAKEFILE, directory)
        shutil.copy(self.harness, directory / "harness.cpp")
        _write_units(directory)
        self._make(directory, "runtime.txt")
        names = (directory / "runtime.txt").read_text().split()
        with ThreadPoolExecutor(JOBS) as pool:
            runtime = list(pool.map(lambda name: self._runtime_object(directory, name), names))
        link_arguments = [*runtime, *self.link_flags]
        if prefix := self.verilator.prefix:
            link_arguments += [
                f"{option}{prefix / 'lib'}" for option in ("-L", "-Wl,-rpath,", "-Wl,-rpath-link,")
            ]
        self._make(directory, self.product, f"LINK_ARGUMENTS={shlex.join(link_arguments)}")
        for pattern in ("*.cpp", "*.o", "*.d"):
            for intermediate in directory.rglob(pattern):
                intermediate.unlink()

    def _runtime_object(self, directory: Path, name: str) -> str:
        """A part of Verilator's runtime. It is the same for all designs, so only the first builds it."""

        def fill(shared: Path) -> None:
            # VM_VPI only adds a plug-in loader here; without it, benches and libraries share objects.
            self._make(directory, name, "VM_VPI=0")
            shutil.move(directory / name, shared)

        key = [self.verilator.identity, name, OPTIMISATION, *COMPILER_FLAGS]
        return str(cached_directory("verilator-runtime", key, fill) / name)

    def _make(self, directory: Path, *arguments: str) -> None:
        includes = [f"-I{self.verilator.prefix / 'include'}"] if self.verilator.prefix else []
        variables = [
            f"PRODUCT={self.product}",
            f"CXXFLAGS={shlex.join([*COMPILER_FLAGS, *includes])}",
            f"OPT_FAST={OPTIMISATION}",
            f"OPT_GLOBAL={OPTIMISATION}",
        ]
        command = ["make", f"-j{JOBS}", "-f", MAKEFILE.name, *variables, *arguments]
        self.verilator.run(command, directory / "build.log")


def _write_units(directory: Path) -> None:
    """Gather Verilator's many files into one unit of start-up code and a few equal units of the rest.

    A module that was verilated on its own has a folder, and its files cannot share a unit with others.
    """
    folder = attrgetter("parent")
    for number, (_, paths) in enumerate(groupby(sorted(directory.rglob("*.cpp"), key=folder), key=folder)):
        sources = sorted(paths, key=lambda path: (path.stat().st_size, path.name))
        slow = [path for path in sources if path.name.endswith("__Slow.cpp")]
        fast = [path for path in sources if path not in slow]
        count = min(JOBS, 1 + sum(path.stat().st_size for path in fast) // UNIT_BYTES)
        units = {f"slow_{number}": slow} | {f"fast_{number}_{n}": fast[n::count] for n in range(count)}
        for name, members in units.items():
            includes = "".join(f'#include "{path.relative_to(directory)}"\n' for path in members)
            (directory / f"{name}.cpp").write_text(UNIT_PREAMBLE + includes)
