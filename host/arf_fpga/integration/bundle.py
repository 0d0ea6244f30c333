"""All the files of one generated core."""

import numpy as np
from numpy.typing import NDArray

from arf_fpga.integration.bench import bench_files
from arf_fpga.integration.c_driver import driver_header
from arf_fpga.integration.c_samples import samples_header
from arf_fpga.integration.fusesoc_core import fusesoc_core
from arf_fpga.integration.state_image import state_header, state_hex
from arf_fpga.integration.vectors import make_vectors
from arf_hdl.export.files import core_files
from arf_hdl.spec import Spec


def generated_files(spec: Spec, name: str, state: NDArray[np.uint32] | None = None) -> dict[str, str]:
    """Each file's name and text. The same arguments give the same text."""
    files = core_files(spec, name) | bench_files(spec, name, make_vectors(spec))
    files |= {
        f"{name}_core.h": samples_header(spec, name),
        f"{name}_axi.h": driver_header(spec, name),
        f"{name}.core": fusesoc_core(name),
    }
    if state is not None:
        files |= {f"{name}_state.hex": state_hex(state), f"{name}_state.h": state_header(spec, name, state)}
    return {file: text.rstrip("\n") + "\n" for file, text in files.items()}
