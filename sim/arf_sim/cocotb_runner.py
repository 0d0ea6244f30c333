"""Builds a design for Verilator or Icarus, and runs a cocotb test module on it.

cocotb's own runner is not used: it makes every signal public, recompiles Verilator's runtime for each design,
takes its tools from this process's PATH, and reports failure differently under pytest.
"""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from cocotb_tools import config
from find_libpython import find_libpython

from arf_hdl.cache import cache_root, cached_directory
from arf_hdl.errors import ArfError
from arf_sim.tools import ICARUS, VERILATOR, Simulator, find_simulator
from arf_sim.verilated.build import VerilatorBuild

TIMESCALE = "1ns/1ps"
WAVES_FILE = "dump.fst"
RESULTS_FILE = "results.xml"


def run_bench(
    key: str,
    verilog: Callable[[], str],
    *,
    top: str,
    simulator: Literal["verilator", "icarus"],
    test_module: str,
    env: dict[str, str],
    waves: Path | None = None,
) -> None:
    """Run the tests in `test_module` with `env` added to their environment. Raise ArfError unless all pass.

    `key` names the design in the cache, and `verilog` is called only if it is not there. On Verilator a bench
    sees only the top level's ports, and whatever has no initial value starts random. The bench runs in a
    directory of its own, so paths in `env` must be absolute. `waves` is written even if a test fails.
    """
    bench_env = _cocotb_environment(top, test_module) | env
    if simulator == "verilator":
        tool = find_simulator(VERILATOR)
        command = _verilator_command(tool, key, verilog, top, trace=waves is not None)
        bench_env.setdefault("COCOTB_TRUST_INERTIAL_WRITES", "1")
    elif simulator == "icarus":
        tool = find_simulator(ICARUS)
        command = _icarus_command(tool, key, verilog, top, trace=waves is not None)
    else:
        raise ArfError(f"there is no simulator {simulator!r}; use verilator or icarus")

    runs = cache_root() / "runs"
    runs.mkdir(exist_ok=True)
    directory = Path(tempfile.mkdtemp(dir=runs))
    log = directory / "bench.log"
    try:
        tool.run(command, log, bench_env)
    finally:
        if waves and (directory / WAVES_FILE).exists():
            _deliver_waves(directory / WAVES_FILE, waves)
    _check_results(directory / RESULTS_FILE, log)
    shutil.rmtree(directory)


def _verilator_command(
    verilator: Simulator, key: str, verilog: Callable[[], str], top: str, *, trace: bool
) -> list[str]:
    build = VerilatorBuild(
        verilator=verilator,
        top=top,
        harness=config.share_dir / "lib" / "verilator" / "verilator.cpp",
        product="bench",
        verilator_flags=["--vpi", "--timescale", TIMESCALE, *(["--trace-fst"] if trace else [])],
        link_flags=[f"-Wl,-rpath,{config.libs_dir}", f"-L{config.libs_dir}", "-lcocotbvpi_verilator"],
    )

    def fill(directory: Path) -> None:
        design = verilog()
        build.verilate(directory, {"ports.vlt": _public_ports(design, top), "design.v": design})
        build.compile(directory)

    random_start = ["+verilator+rand+reset+2", "+verilator+seed+1"]
    return [str(build.cached([key], fill)), *random_start, *(["--trace"] if trace else [])]


def _public_ports(design: str, top: str) -> str:
    """A control file that exposes only the ports, since Verilator cannot optimise a public signal."""
    header = re.search(rf"\bmodule\s+{re.escape(top)}\b([^;]*);", re.sub(r"//.*", "", design))
    if not header:
        raise ArfError(f"the Verilog has no module {top}")
    # Keywords among these words match no signal, and do no harm.
    words = dict.fromkeys(re.findall(r"[A-Za-z_]\w*", header[1]))
    return "`verilator_config\n" + "".join(f'public_flat_rw -module "{top}" -var "{w}"\n' for w in words)


def _icarus_command(
    icarus: Simulator, key: str, verilog: Callable[[], str], top: str, *, trace: bool
) -> list[str]:
    # Under any later standard, the outputs of Yosys's `always @*` blocks stay X from time 0.
    command = ["iverilog", "-g2005", "-s", top, "-s", "arf_waves", "-o", "bench.vvp", "waves.v", "design.v"]
    waves_module = f"""`timescale {TIMESCALE}
module arf_waves;
  initial if ($test$plusargs("waves")) begin
    $dumpfile("{WAVES_FILE}");
    $dumpvars(0, {top});
  end
endmodule
"""

    def fill(directory: Path) -> None:
        (directory / "waves.v").write_text(waves_module)
        (directory / "design.v").write_text(verilog())
        icarus.run(command, directory / "build.log")

    built = cached_directory("icarus", [key, icarus.identity, waves_module, *command], fill)
    tracing = ["-fst", "+waves"] if trace else []
    return ["vvp", "-n", "-m", config.lib_entry("vpi", "icarus"), str(built / "bench.vvp"), *tracing]


def _cocotb_environment(top: str, test_module: str) -> dict[str, str]:
    libpython = find_libpython()
    if libpython is None:
        raise ArfError(
            f"cocotb needs Python's shared library, and {sys.executable} has none; "
            "install your system's libpython package, or use a Python built with --enable-shared"
        )
    return {
        "COCOTB_TOPLEVEL": top,
        "COCOTB_TEST_MODULES": test_module,
        "COCOTB_RESULTS_FILE": RESULTS_FILE,
        "COCOTB_ANSI_OUTPUT": "0",
        # By default every module that the bench imports is rewritten, NumPy included, which is slow.
        "COCOTB_REWRITE_ASSERTION_FILES": f"{test_module.rpartition('.')[2]}.py",
        "GPI_USERS": f"{libpython};{config.pygpi_entry_point()}",
        "PYGPI_PYTHON_BIN": sys.executable,
        "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
        "TOPLEVEL_LANG": "verilog",
    }


def _deliver_waves(written: Path, destination: Path) -> None:
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(written, destination)
    except OSError as error:
        raise ArfError(f"cannot write {destination}: {error.strerror}; the waves are in {written}") from error
    written.unlink()


def _check_results(results: Path, log: Path) -> None:
    cases = ElementTree.parse(results).findall(".//testcase") if results.exists() else []
    for case in cases:
        for failure in (*case.findall("failure"), *case.findall("error")):
            reason = failure.get("message", "").partition("\n")[0] or failure.get("type")
            raise ArfError(f"bench test {case.get('name')} failed: {reason}\nsee {log}")
    if all(case.find("skipped") is not None for case in cases):
        raise ArfError(f"the bench ran no test; see {log}")
