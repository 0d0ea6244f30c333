"""Runs Yosys and nextpnr, which pip installs as WebAssembly."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from arf_hdl.errors import ArfError


@contextmanager
def work_folder() -> Iterator[Path]:
    """Stays behind after an error, whose message names a log in it."""
    folder = Path(tempfile.mkdtemp(prefix="arf-synthesis-"))
    yield folder
    shutil.rmtree(folder)


def run_tool(tool: str, arguments: list[str], folder: Path) -> str:
    """Returns the log of `yosys` or `nextpnr_ecp5`. They can reach only the files in `folder`."""
    package = f"yowasp_{tool}"
    if find_spec(package) is None:
        raise ArfError(f"This needs {tool}. Install it with: pip install 'arf-fpga[synthesis]'")
    # The package's script need not be on PATH.
    program = f"import sys, {package}; sys.exit({package}.run_{tool}(sys.argv[1:]))"
    log = folder / f"{tool}.log"
    with log.open("w") as output:
        command = [sys.executable, "-c", program, *arguments]
        status = subprocess.run(command, cwd=folder, stdout=output, stderr=subprocess.STDOUT).returncode
    if status:
        raise ArfError(f"{tool} failed with status {status}. See {log}")
    return log.read_text()
