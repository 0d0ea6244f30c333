"""Two tiny forests that differ in everything, and the tools that their files are given to."""

import ctypes
import shutil
import subprocess
from pathlib import Path

from arf_hdl.spec import (
    BinaryFeature,
    Hardware,
    IntegerFeature,
    Label,
    Learner,
    NominalFeature,
    NumericFeature,
    Spec,
)
from arf_sim.tools import VERILATOR, find_simulator
from command_line import invoke

AWKWARD = (
    "</script>",
    "=1+1",
    "module",
    'a"; b',
    "*/",
    "??/",
    "größe",
    "two\nlines\\",
    "${arf}|`%s",
    "Module",
)
TINY = {"depth": 2, "leaves": 4, "slots": 1, "tests": 4, "grace": 16}
PUMP = Spec(
    features=(NumericFeature(name="*/"), IntegerFeature(name="??/", bits=12, signed=True)),
    label=Label(name="module", classes=('a"; b', "größe", "</script>")),
    learner=Learner(trees=2, **TINY),
)
VALVE = Spec(
    features=(NominalFeature(name="site", values=tuple(map(str, range(40)))), BinaryFeature(name="open")),
    label=Label(name="stuck", classes=("no", "yes")),
    learner=Learner(trees=2, background=False, delay=31, **TINY),
    hardware=Hardware(lanes=2, tag_bits=0),
)
EXTERNAL = PUMP.model_copy(update={"hardware": Hardware(statistics_banks=1)})
STRICT = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror", "-trigraphs", "-O2")
# The headers' functions are static. Without those two words, a library exports them all.
_EXPORTING = "".join(f"#include <{name}.h>\n" for name in ("math", "stdbool", "stddef", "stdint", "string"))
_EXPORTING += "#define static\n#define inline\n"


def generate(*arguments):
    return invoke(["generate", *map(str, arguments)])


def run(tool, command, folder):
    """The exit status and all the output."""
    finished = subprocess.run(
        command, cwd=folder, env=tool.environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    return finished.returncode, finished.stdout


def gcc(folder: Path, source: str, *flags):
    verilator = find_simulator(VERILATOR)
    compiler = min((verilator.prefix / "bin").glob("*-cc")) if verilator.prefix else shutil.which("cc")
    (folder / "source.c").write_text(source)
    return run(verilator, [compiler, *flags, "source.c"], folder)


def c_library(folder: Path, *headers: Path) -> ctypes.CDLL:
    source = _EXPORTING + "".join(f'#include "{header}"\n' for header in headers)
    status, output = gcc(folder, source, "-std=c99", "-O2", "-shared", "-fPIC", "-o", "library.so")
    assert status == 0, output
    return ctypes.CDLL(str(folder / "library.so"))
